"""A report as a PDF or a Word document."""

from collections.abc import Callable

from clindesk.render.outputs.characters import Rendered, font_warning
from clindesk.render.outputs.pdf import Paper, pdf_bytes
from clindesk.report.blocks import Report


def as_pdf(
    report: Report, paper: Paper, progress: Callable[[float], None] | None = None
) -> Rendered:
    """The file's bytes, with a warning if no font has some of its characters."""
    return Rendered(pdf_bytes(report, paper, progress), font_warning(report))


def as_word(
    report: Report, paper: Paper, progress: Callable[[float], None] | None = None
) -> Rendered:
    """The file's bytes, with a warning if no font has some of its characters."""
    from clindesk.render.outputs.word import docx_bytes  # slow to import

    return Rendered(docx_bytes(report, paper, progress), font_warning(report))
