import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
import xlwt

from clindesk.tables.export import xlsx_bytes
from clindesk.tables.readers.read import read_sheet
from clindesk.text import InputError

XLSX = xlsx_bytes({"s": (["x", "y"], [[1, 2], [3, 4]])})
SHEET = "xl/worksheets/sheet1.xml"

CAPPED_READER = """
import json, os, resource, sys
from pathlib import Path
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from clindesk.tables.readers.read import read_sheet
from clindesk.text import InputError
said = {}
for path in Path(sys.argv[1]).iterdir():
    try:
        said[path.name] = f"{len(read_sheet(path))} rows"
    except InputError as error:
        said[path.name] = str(error)
print(json.dumps(said))
"""


def zipped(members):
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return output.getvalue()


def xlsx_with(*changes, member=SHEET):
    with zipfile.ZipFile(io.BytesIO(XLSX)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for old, new in changes:
        assert old in members[member]
        members[member] = members[member].replace(old, new)
    return zipped(members)


def xlsx_ending(row):
    return xlsx_with((b"</sheetData>", row + b"</sheetData>"))


def ods_of(rows, manifest="<manifest/>"):
    content = (
        "<office:document-content><office:body><office:spreadsheet>"
        f'<table:table table:name="s">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": mimetype, "META-INF/manifest.xml": manifest, "content.xml": content})


def ods_row(down, across, cell='office:value-type="float" office:value="1"', inside=""):
    return (
        f'<table:table-row table:number-rows-repeated="{down}"><table:table-cell '
        f'table:number-columns-repeated="{across}" {cell}>{inside}</table:table-cell>'
        "</table:table-row>"
    )


def declaring_600_mb():
    data = bytearray(XLSX)
    entry = data.rindex(b"PK\x01\x02")
    data[entry + 24 : entry + 28] = (600_000_000).to_bytes(4, "little")
    return bytes(data)


def xls_with(down, across):
    book = xlwt.Workbook()
    sheet = book.add_sheet("s")
    sheet.write(0, 0, 1)
    sheet.write(down, across, 1)
    book.save(output := io.BytesIO())
    return output.getvalue()


def encrypted_xls():
    """The record after the first becomes FILEPASS, which announces encryption."""
    data = xls_with(1, 1)
    return data.replace(b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x01\x00", 1)


def one_text_in_many_cells():
    row = b"<row>" + b'<c t="s"><v>0</v></c>' * 100 + b"</row>"
    with zipfile.ZipFile(io.BytesIO(xlsx_ending(row * 1000))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    strings = members["xl/sharedStrings.xml"].replace(b">x<", b">" + b"x" * 30_000 + b"<")
    return zipped(members | {"xl/sharedStrings.xml": strings})


SPACES = '<text:p><text:s text:c="2000000000"/></text:p>'
CASES = {
    "corner.xlsx": (
        xlsx_ending(b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
        "million cells",
    ),
    "unplaced.xlsx": (
        xlsx_ending(b'<row r="1048576">' + b"<c/>" * 9000 + b"<c><v>1</v></c></row>"),
        "million cells",
    ),
    "formatted.xlsx": (xlsx_ending(b'<row r="1048576"><c r="XFD1048576" s="1"/></row>'), "3 rows"),
    "declared.xlsx": (xlsx_with((b'ref="A1:B3"', b'ref="A1:XFD1048576"')), "3 rows"),
    "strings.xlsx": (
        xlsx_with((b'uniqueCount="2"', b'uniqueCount="4000000000"'), member="xl/sharedStrings.xml"),
        "500 MB",
    ),
    "copies.xlsx": (one_text_in_many_cells(), "500 MB"),
    "unpacked.xlsx": (declaring_600_mb(), "500 MB"),
    "repeated.ods": (ods_of(ods_row(1_000_000, 1000)), "million cells"),
    "padded.ods": (ods_of(ods_row(3, 2) + ods_row(1_000_000, 1000, cell="")), "3 rows"),
    "spaces.ods": (ods_of(ods_row(1, 1, 'office:value-type="string"', SPACES)), "500 MB"),
    "corner.xls": (xls_with(65535, 255), "million cells"),
    "long.csv": (b"1,2,3,4\n" * 2_600_000, "million cells"),
    "ragged.csv": (b"," * 40_000 + b"\n" + b'"1"\n' * 100_000, "million cells"),
    "wide.csv": (b"1," * 100_000, "columns"),
    "password.ods": (ods_of("", "<manifest:encryption-data/>"), "password"),
    "password.xlsx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
    "password.xls": (encrypted_xls(), "password"),
    "password.sav": (b"\x1c\0\0\0\0\0\0\0ENCRYPTEDSAV" + bytes(99), "password"),
    "cut.xlsx": (XLSX[:2000], "damaged"),
    "cut.xls": (xls_with(1, 1)[:900], "damaged"),
    "broken.xlsx": (xlsx_with((b"</sheetData>", b"<row><c><v>")), "damaged"),
    "letter.xlsx": (zipped({"word/document.xml": "<a/>"}), "a format that"),
    "letter.ods": (
        zipped({"mimetype": "text", "META-INF/manifest.xml": "", "content.xml": ""}),
        "a format that",
    ),
    "letter.doc": (b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "a format that"),
    "picture.png": (b"\x89PNG" + bytes(range(256)) * 9, "a format that"),
    "renamed.xlsx": (b"x,y\n1,2\n", "plain text"),
    "renamed.dta": (b"x,y\n1,2\n", "plain text"),
    "zeroed.xlsx": (bytes(5000), "damaged"),
    "page.xls": (b"<html><table><tr><td>1</td></tr></table></html>", "a format that"),
    "noise.dta": (bytes(range(256)), "damaged"),
    "noise.csv": (bytes(range(128)) * 20, "damaged"),
    "empty.xlsx": (b"", "is empty"),
    "blank.xlsx": (xlsx_bytes({"s": ([], [])}), "is empty"),
}


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    """What reading each file says, in a process held to 2 GB and 20 s for all of them."""
    if sys.platform != "linux":
        pytest.skip("the caps need Linux")
    folder = tmp_path_factory.mktemp("refusals")
    for name, (data, _) in CASES.items():
        (folder / name).write_bytes(data)
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(600_000_000)
    pyreadstat.write_sav(pd.DataFrame({"x": range(500)}), folder / "cut.sav")
    whole = (folder / "cut.sav").read_bytes()
    (folder / "cut.sav").write_bytes(whole[:-1001])
    command = [sys.executable, "-c", CAPPED_READER, folder]
    run = subprocess.run(command, capture_output=True, cwd=Path(__file__).parents[2], timeout=300)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, cause) for name, (_, cause) in CASES.items()),
        ("huge.csv", "500 MB"),
        ("cut.sav", "damaged"),
    ],
)
def test_under_a_cap_on_memory_and_time(said, name, cause):
    assert cause in said[name]


def test_absent_locked_and_folder(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="not found"):
        read_sheet(tmp_path / "t.csv")
    with pytest.raises(InputError, match="not a file"):
        read_sheet(tmp_path)

    def locked(*_):
        raise PermissionError

    (tmp_path / "t.csv").write_text("x\n1\n")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="locked"):
        patch.setattr(Path, "open", locked)
        read_sheet(tmp_path / "t.csv")


def test_an_spss_file_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("clindesk.tables.readers.limits.MAX_CELLS", 499)
    pyreadstat.write_sav(pd.DataFrame({"x": range(500)}), tmp_path / "t.sav")
    with pytest.raises(InputError, match="reaches row 500"):
        read_sheet(tmp_path / "t.sav")
