import pytest

from clindesk.tables.cleaning.recipe import assumptions
from clindesk.tables.sheet import ReadOptions
from clindesk.text import InputError
from tests.tables.answers import answers

HEADER = "age,weight,y\n"
BODY = "61,70.5,yes\n47,82,no\n55,64,yes\n70,91,no\n"


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("Heart study\n\n" + HEADER + BODY, ["title-rows"]),
        ("Heart study, 2024,\n" + HEADER + BODY, ["title-rows"]),
        ("Exported:,2024-01-31\nBy:,Dr Rossi\n\n" + HEADER + BODY, ["title-rows"]),
        ("Baseline,,Result\n" + HEADER + BODY, ["title-rows"]),
        ("Before,Before,After\n" + HEADER + BODY, ["title-rows"]),
        ("Study,Heart,v2\nUser,Rossi,admin\nSite,Pisa,ward\n" + HEADER + BODY, ["title-rows"]),
        (HEADER + "continuous,continuous,discrete\n,,class\n" + BODY, ["second-header"]),
        (HEADER + "How old?,How heavy?,Relapsed?\nyears,kg,\n" + BODY, ["second-header"]),
        (
            HEADER + "How old?,How heavy?,Relapsed?\n{id:1},{id:2},{id:3}\n" + BODY,
            ["second-header"],
        ),
        (HEADER + ",stones,\n" + BODY, ["second-header"]),
        (HEADER + BODY + "Mean (SD),76.9 (12),\n", ["totals-row"]),
        (HEADER + BODY + "Total,307.5,2 yes\n", ["totals-row"]),
        (HEADER + BODY.replace("82", '="82"'), []),
        ("sep=,\n" + HEADER + BODY, []),
        (HEADER + "years,kg,\n" + BODY, ["second-header"]),
        (HEADER + "-,-,\n" + BODY, ["second-header"]),
        (HEADER + "How old?,Weight on admission,Relapsed?\n" + BODY, ["second-header"]),
        (HEADER + BODY + "Total,307.5,\n", ["totals-row"]),
        (HEADER + BODY + "\nMean,76.9,\nSD,12,\n", ["totals-row"]),
        (HEADER + BODY + "233,307.5,\n", ["totals-row"]),
        (HEADER + BODY + "\n* weighed at home\n", ["footnotes"]),
        (HEADER + BODY.replace("no\n", "no\n" + HEADER, 1), ["repeated-header"]),
        (HEADER + BODY.replace("no\n", "no\nSubtotal,152.5,\n", 1), ["totals-row"]),
        (HEADER + BODY.replace("no\n", "no\n,,\n  \n"), []),
        ((HEADER + BODY).replace(",", ",,").replace("\n", ",\n"), []),
        (HEADER + BODY.replace("\n", ",\n"), []),
        ((HEADER + BODY).replace(",", "  "), []),
        ((HEADER + BODY).replace(",", "|").replace("\n", "\r"), []),
    ],
)
def test_the_table_is_found(read, cells, codes, text, findings):
    table = read(text)
    assert [column.name for column in table.columns] == ["age", "weight", "y"]
    assert cells(table, "weight") == ["70.5", "82", "64", "91"]
    assert table.column("y").levels == ("no", "yes")
    assert codes(table) == findings


def test_a_semicolon_file_with_one_decimal_comma(read, cells):
    assert cells(read("t;y\n28,7;1\n"), "t") == ["28.7"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_encodings(open_bytes, cells, encoding):
    table = open_bytes("Età;µmol;esito\r\n61;1,5;sì\r\n47;2;no\r\n".encode(encoding))
    assert [column.name for column in table.columns] == ["Età", "µmol", "esito"]
    assert cells(table, "esito") == ["sì", "no"]


def test_an_accent_far_into_a_windows_file(open_bytes):
    table = open_bytes(("x,y\n" + "1,no\n" * 30_000 + "2,sì\n").encode("cp1252"))
    assert table.column("y").levels == ("no", "sì")


def test_encoding_and_separator_can_be_overridden(open_bytes):
    data = "вес;a|b\n1;2|3\n".encode("cp1251")
    table = open_bytes(data, "t.csv", ReadOptions(encoding="cp1251", separator="|"))
    assert [column.name for column in table.columns] == ["вес;a", "b"]
    with pytest.raises(InputError, match="another encoding"):
        open_bytes(data, "t.csv", ReadOptions(encoding="utf_8"))


def test_what_was_assumed_is_listed(open_bytes):
    table = open_bytes("Città\n\nx;y\nkg;\n1,5;a\n2;b\n3;a\nTotale;\n".encode("cp1252"))
    assert assumptions(table) == (
        "Encoding: Western European (Windows-1252).",
        "Separator: semicolon.",
        "Decimal mark: comma.",
        "Column names are in row 3.",
        "Units are in row 4.",
        "Rows 1 and 8 were skipped.",
    )
    assert table.column("x").unit == "kg"


def test_repeated_and_empty_names_become_distinct(read, codes):
    table = read("bp,BP,,bp (2),y\n1,2,3,4,a\n5,6,7,8,b\n")
    assert [column.name for column in table.columns] == ["bp", "BP (3)", "[C]", "bp (2)", "y"]
    assert codes(table) == ["renamed-columns"]


def test_a_missing_header_loses_no_patient(read, codes):
    table = read(BODY)
    assert (len(table), codes(table)) == (4, ["no-header"])


@pytest.mark.parametrize(
    "text",
    [
        "sex,y\nM,yes\nF,no\nM,no\nF,yes\nX,maybe\n",
        "y,2019,2020\nyes,1,2\nno,3,4\nyes,5,6\nno,7,8\nno,1,1\n",
        "age,weight,y\nn.d.,n.d.,yes\n" + BODY,
        "age,weight,y\n,,yes\n" + BODY,
        "age,weight,y\n" + BODY + "58,,\n",
        "resection,age\ntotal,50\npartial,61\npartial,44\ntotal,70\ntotal,39\n",
        "code,age,y\nP1,50,a\nP2,61,b\nP3,44,a\nP4,70,b\nP5,,\n",
        ",age,y\n0,50,a\n1,61,b\n2,44,a\n3,70,b\n4,33,a\n",
    ],
)
def test_unusual_patients_are_kept(read, text):
    table = read(text)
    assert (table.assumed.header_row, table.file_rows.tolist()) == (1, [2, 3, 4, 5, 6])


def test_the_header_row_and_a_dropped_row_can_be_overridden(read):
    assert read(HEADER + BODY, header_row=2).columns[0].name == "61"
    assert len(read(HEADER + BODY, header_row=0)) == 5
    text = HEADER + BODY + "Total,307.5,\n"
    assert len(read(text, answers(read(text).findings[0])[0])) == 5


def test_a_row_with_an_unquoted_comma_is_not_read_into_the_wrong_columns(read, cells):
    table = read(HEADER + BODY + "50,70,5,yes\n")
    assert cells(table, "y") == ["yes", "no", "yes", "no"]
    assert (table.findings[0].code, table.findings[0].details["rows"]) == ("long-rows", [6])


def test_a_cut_off_file_is_reported(read, codes):
    assert codes(read(HEADER + BODY + "50,7")) == ["short-rows"]


def test_quotation_marks(read, cells):
    assert cells(read('x,y\n"a,\nb",1\n5" nail,2\n"big" mass,3\n'.replace("\nb", " b"))) == [
        "a, b",
        '5" nail',
        "big mass",
    ]
    assert cells(read('x,y\n"a,\nb",1\nc,2\n')) == ["a, b", "c"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        (HEADER, "no rows of data"),
        (HEADER + '61,"70,yes\n' + BODY, "Row 2 has a quotation mark"),
        ("x,y\n1,5,a\n2,5,b\n", "Row 2 has 3 cells"),
    ],
)
def test_refusals(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_bare_separators_down_to_the_last_row_do_not_count_towards_the_limit(read):
    assert len(read("x,y\n1,a\n2,\n" + ",,,,,,,,,,,\n" * 1_048_000)) == 2
