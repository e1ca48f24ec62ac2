import pytest

from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.read import read_sheet, sheet_from_text


@pytest.fixture(scope="session")
def read():
    """Text and cleaning steps to a Table, whose findings and steps can all be put into words."""

    def read(text, *steps, replay=None, **recipe):
        sheet = sheet_from_text(text, "t.csv")
        table = build_table(sheet, Recipe(steps=steps, **recipe), replay=replay)
        assert all(finding.text() for finding in table.findings)
        assert all(step.describe() for step in steps)
        return table

    return read


@pytest.fixture(scope="session")
def read_cells(read):
    """Cells to a Table in which they are the first column."""

    def read_cells(cells, *steps, name="x", separator=";", **recipe):
        rows = [f'"{cell}"{separator}{"ab"[at % 2]}' for at, cell in enumerate(cells)]
        return read("\n".join([f"{name}{separator}group", *rows]), *steps, **recipe)

    return read_cells


@pytest.fixture
def open_bytes(tmp_path):
    def open_bytes(data, name="t.csv", *options):
        (tmp_path / name).write_bytes(data)
        return build_table(read_sheet(tmp_path / name, *options))

    return open_bytes


@pytest.fixture(scope="session")
def cells():
    """A column's values as labels."""
    return lambda table, name="x": [
        table.column(name).label(value) for value in table.column(name).values
    ]


@pytest.fixture(scope="session")
def codes():
    return lambda table: [finding.code for finding in table.findings]
