import pytest

from clindesk.tables.cleaning.recipe import SetKind
from tests.tables.answers import answers


@pytest.mark.parametrize(
    ("written", "meant", "findings"),
    [
        ("28,7|1|-0,25", "28.7|1|-0.25", []),
        ("1.234,5|2.000|17", "1234.5|2000|17", []),
        ("1,234.5|2,000|17", "1234.5|2000|17", []),
        ("1 234,5|1'000|−3", "1234.5|1000|-3", []),
        ("1.234.567|2.000.000|950.000", "1234567|2000000|950000", []),
        ("1,234|0,512|12,345", "1.234|0.512|12.345", []),
        ("1,5|2.5|3", "1.5|2.5|3", []),
        ("7e-05|1,5E+03|+2|１２", "7e-05|1500|2|12", []),
        ("45%|12,5 %|3%", "45|12.5|3", []),
        ("72 kg|80kg|65,5 Kg", "72|80|65.5", []),
        ("1 year|2 years|7 yrs", "1|2|7", []),
        ("1,2|n.d.|3|NA|-|?|.|#N/A|#NULL!", "1.2||3||||||", ["missing-codes"]),
        ("1,2|<0,5|3|>1000", "1.2|0.5|3|1000", ["detection-limit"]),
        ("1,2|haemolysed|3|4", "1.2||3|4", ["unreadable-numbers"]),
        ("1|2|10²|4|5", "1|2||4|5", ["unreadable-numbers"]),
        ("1|2|1e999|4|5", "1|2||4|5", ["unreadable-numbers"]),
        ("90 mg/dL|5,1 mmol/L|101 mg/dl", "90||101", ["mixed-units"]),
        ("60|6 months|71", "60|6|71", ["partial-unit"]),
        ("1.234|2.500|3.125", "1.234|2.5|3.125", ["ambiguous-number"]),
        ("950|1.234|870", "950|1234|870", ["ambiguous-number"]),
        ("2.5|1,234|3.1", "2.5|1.234|3.1", ["ambiguous-number"]),
    ],
)
def test_numbers(read_cells, cells, codes, written, meant, findings):
    table = read_cells(written.split("|"))
    assert table.column("x").kind == "number"
    assert cells(table) == meant.split("|")
    assert codes(table) == findings


def test_three_decimals_in_a_plain_csv_raise_no_question(read_cells, cells, codes):
    table = read_cells(["1.015", "1.020"], separator=",")
    assert (cells(table), codes(table)) == (["1.015", "1.02"], [])


def test_the_decimal_mark_is_decided_for_each_column(read, cells):
    table = read("a;b\n1,5;2.5\n1,234;1.234\n")
    assert (cells(table, "a"), cells(table, "b")) == (["1.5", "1.234"], ["2.5", "1.234"])


def test_an_ambiguous_number_is_a_question_with_two_answers(read_cells, cells, codes):
    written = ["1.234", "2.500"]
    (finding,) = read_cells(written).findings
    assert finding.severity == "warning"
    assert "“x”?" in finding.text()
    assert "“1.234” in row 2" in finding.text()
    point, comma = (read_cells(written, step) for step in answers(finding))
    assert (cells(point), codes(point)) == (["1.234", "2.5"], [])
    assert (cells(comma), codes(comma)) == (["1234", "2500"], [])
    assert cells(read_cells(written, decimal=",")) == ["1234", "2500"]


def test_unreadable_cells_keep_their_text_and_file_row(read):
    table = read("Title\n\nx,y\n1,a\n\n2,b\nclotted,a\n4,b\n")
    column = table.column("x")
    assert column.unreadable_texts == ("clotted",)
    assert table.file_rows[column.unreadable_rows].tolist() == [7]
    assert "“clotted” in row 7" in table.findings[0].text()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("28/03/18|08/03/18", "2018-03-28|2018-03-08"),
        ("3/28/2018|3/8/2018", "2018-03-28|2018-03-08"),
        ("28.03.2018|8.3.1950", "2018-03-28|1950-03-08"),
        ("2018/03/28|2018-03-08T00:00:00", "2018-03-28|2018-03-08"),
        (
            "28 Mar 2018|8-ago-55|Mar 8, 2018|08MAR2018",
            "2018-03-28|1955-08-08|2018-03-08|2018-03-08",
        ),
        ("3/28/2018 1:05 PM|3/8/2018 12:00 AM", "2018-03-28 13:05:00|2018-03-08"),
    ],
)
def test_dates(read_cells, cells, codes, written, meant):
    table = read_cells(written.split("|"))
    assert table.column("x").kind == "date"
    assert (cells(table), codes(table)) == (meant.split("|"), [])
    assert table.column("x").levels == tuple(sorted(set(meant.split("|"))))


def test_an_ambiguous_date_is_a_question(read_cells, cells, codes):
    written = ["01/02/2024", "03/04/2024"]
    (finding,) = read_cells(written).findings
    day, month = (read_cells(written, step) for step in answers(finding))
    assert (cells(day)[0], cells(month)[0], codes(month)) == ("2024-02-01", "2024-01-02", [])


def test_an_impossible_date_is_reported(read_cells, cells, codes):
    table = read_cells(["28/02/2023", "31/02/2023", "01/03/2023"])
    assert (cells(table)[1], codes(table)) == ("", ["unreadable-dates"])


def test_day_counts_are_dates_only_under_a_date_name(read_cells, cells):
    assert cells(read_cells([45322, 45000], name="visit date"), "visit date")[0] == "2024-01-31"
    assert read_cells([45322, 45000], name="cost").column("cost").kind == "number"


@pytest.mark.parametrize(("apart", "asked"), [(37, True), (3701, False)])
def test_many_day_counts_under_any_name_are_a_question(read_cells, apart, asked):
    table = read_cells([44000 + apart * (n * n % 11) for n in range(20)], name="seen")
    assert [finding.code for finding in table.findings] == ["possible-dates"] * asked


@pytest.mark.parametrize(
    ("written", "meant", "findings"),
    [
        ("M|m|M |F", "M|M|M|F", ["merged-spellings"]),
        ("sì|si|SI|no|sì", "sì|sì|sì|no|sì", ["merged-spellings"]),
        ("NA|DA|AD|NA", "NA|DA|AD|NA", ["code-kept"]),
        ("NA|SI|NO|SI", "|SI|NO|SI", ["code-or-category"]),
        ("None|mild|severe|unknown", "None|mild|severe|unknown", []),
        ("+|-|++|-", "+|-|++|-", []),
        ("AA|Aa|aa|AA", "AA|Aa|aa|AA", []),
        ("True|false|True", "TRUE|FALSE|TRUE", []),
        ("1|2|3|4a|4b|1|2|3|1|2|3", "1|2|3|4a|4b|1|2|3|1|2|3", []),
        ("<40|>=40|<40", "<40|>=40|<40", []),
        ("<b>x</b>|{0}|=1+1|{0}", "<b>x</b>|{0}|=1+1|{0}", []),
    ],
)
def test_categories(read_cells, cells, codes, written, meant, findings):
    table = read_cells(written.split("|"))
    assert table.column("x").kind == "category"
    assert (cells(table), codes(table)) == (meant.split("|"), findings)


@pytest.mark.parametrize(
    ("written", "answered"),
    [
        ("NA|DA|AD", "|DA|AD"),
        ("NA|yes|no", "NA|yes|no"),
        ("M|m|F", "M|m|F"),
        ("male|male|male|male|mael|female", "male|male|male|male|male|female"),
        ("yes|yes|y|no", "yes|yes|yes|no"),
        ("1|2|lost|4", "1|2||4"),
    ],
)
def test_one_click_answers_a_finding(read_cells, cells, codes, written, answered):
    (finding,) = read_cells(written.split("|")).findings
    table = read_cells(written.split("|"), answers(finding)[0])
    assert (cells(table), codes(table)) == (answered.split("|"), [])


@pytest.mark.parametrize(
    "pair",
    [
        ("typical angina", "atypical angina"),
        ("stage II", "stage III"),
        ("type A", "type B"),
        ("HER2+", "HER2-"),
        ("grade 1", "grade 2"),
    ],
)
def test_distinct_categories_are_no_near_miss(read_cells, codes, pair):
    assert codes(read_cells([pair[0]] * 9 + [pair[1], "other"])) == []


def test_levels_are_ordered_whatever_the_order_of_rows(read_cells):
    written = ["type 10", "Type 2", "other", "type 10"]
    for rows in (written, written[::-1]):
        assert read_cells(rows).column("x").levels == ("other", "Type 2", "type 10")


@pytest.mark.parametrize(
    ("name", "written", "kind"),
    [
        ("x", range(1, 31), "identifier"),
        ("x", [(7 * at) % 31 for at in range(1, 31)], "identifier"),
        ("x", range(1001, 1013), "identifier"),
        ("x", ["007", "n.d.", "012", "130"], "identifier"),
        ("x", ["007", "012", "007", "130"], "identifier"),
        ("x", ["12345678901234567891", "12345678901234567892"], "identifier"),
        ("x", [f"S{at // 3:02}" for at in range(60)], "identifier"),
        ("PatientID", [5, 5, 81, 81, 17, 17], "identifier"),
        ("n. cartella", [5123, 8100, 1777], "identifier"),
        ("subject", ["patient", "control"] * 5, "category"),
        ("age", range(30, 70), "number"),
        ("x", sorted([*range(30, 70), 41, 55]), "number"),
        ("x", [at * 37 % 401 + 120 for at in range(60)], "number"),
        ("x", [1, 2, 3, 1, 2, 3], "number"),
        ("lipid", [150, 220, 181], "number"),
        ("x", [f"seen on day {at}, doing well" for at in range(12)], "text"),
        ("x", ["", "n/a", ""], "empty"),
    ],
)
def test_kinds(read_cells, name, written, kind):
    assert read_cells(written, name=name).column(name).kind == kind


def test_leading_zeros_survive_unless_the_user_asks_for_numbers(read_cells, cells):
    assert cells(read_cells(["007", "07", "7"])) == ["007", "07", "7"]
    assert cells(read_cells(["007", "012"], SetKind("x", "number"))) == ["7", "12"]


def test_a_column_of_half_numbers_and_half_words_is_reported(read_cells, codes):
    assert "mixed-column" in codes(read_cells([1.5, 2, 3, 4, 5, *["low", "high"] * 3]))


def test_real_tables_raise_no_finding(real_tables, open_bytes):
    identifiers = {}
    for path in sorted(real_tables.glob("*.csv")):
        table = open_bytes(path.read_bytes())
        assert table.findings == ()
        assert len(table) == len(path.read_text().splitlines()) - 1
        identifiers |= {
            c.name: c.kind for c in table.columns if c.kind not in ("number", "category")
        }
    assert identifiers == dict.fromkeys(["name", "subject", "seqno"], "identifier")
