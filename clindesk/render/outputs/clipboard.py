"""A table on the clipboard, in the forms that Word and Excel paste."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from clindesk.tables.export import tab_text
from clindesk.tables.printed import printed_number

_EXCEL = "urn:schemas-microsoft-com:office:excel"


def copy_table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> None:
    """Puts it on the clipboard as text and as HTML, for spreadsheets and word processors."""
    data = QMimeData()
    data.setText(tab_text(header, rows))
    data.setHtml(table_html(header, rows, text_columns))
    QApplication.clipboard().setMimeData(data)


def table_html(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> str:
    def line(tag: str, texts: Sequence[str]) -> str:
        cells = (_cell(tag, text, index < text_columns) for index, text in enumerate(texts))
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join([line("th", header), *(line("td", row) for row in rows)])
    table = f'<table border="1" cellpadding="4" style="border-collapse:collapse">{body}</table>'
    return (
        f'<html xmlns:x="{_EXCEL}"><head><meta charset="utf-8"></head><body>{table}</body></html>'
    )


def _cell(tag: str, text: str, words: bool) -> str:
    style = "text-align:left" if words else "text-align:right"
    shown = html.escape(text).replace("\n", '<br style="mso-data-placement:same-cell">')
    if number := printed_number(text):
        # Excel would read the digits by Windows' regional settings, and LibreOffice by its own.
        code = number.number_format
        style += f";mso-number-format:'{code}'"
        value = f'x:num="{number.value!r}" sdval="{number.value!r}" sdnum="1033;1033;{code}"'
        return f'<{tag} {value} style="{style}">{shown}</{tag}>'
    if text.lstrip().startswith(("=", "+", "-", "@")):
        shown = "&nbsp;" + shown  # for spreadsheets that ignore the marks below
    # Each one's mark for text, which also keeps "3/10" from becoming a date.
    style += r";mso-number-format:'\@'"
    return f'<{tag} sdnum="1033;1033;@" style="{style}">{shown}</{tag}>'
