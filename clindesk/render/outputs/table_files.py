"""One table of a page or report as a file of its own."""

from collections.abc import Callable

from clindesk.render.layout.grid import cell_texts
from clindesk.render.outputs.pdf import default_paper
from clindesk.report.blocks import Grid
from clindesk.tables.export import excel_csv_bytes, xlsx_bytes
from clindesk.tables.printed import printed_number


def _word(grid: Grid) -> bytes:
    from clindesk.render.outputs.word import table_docx_bytes  # slow to import

    return table_docx_bytes(grid, default_paper())


def _workbook(grid: Grid) -> bytes:
    rows = [[printed_number(text) or text for text in row] for row in cell_texts(grid, {})]
    return xlsx_bytes({grid.title: (grid.header, rows)})


def _csv(grid: Grid) -> bytes:
    return excel_csv_bytes(grid.header, cell_texts(grid, {}))


TABLE_FORMATS: dict[str, Callable[[Grid], bytes]] = {
    ".docx": _word,
    ".xlsx": _workbook,
    ".csv": _csv,
}
