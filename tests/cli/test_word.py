import docx
from pypdf import PdfReader

QUICK = ("--outcome", "outcome", "--models", "logistic", "--folds", "4")


def titles(path):
    return [each.text for each in docx.Document(path).paragraphs if each.style.name == "Heading 1"]


def test_every_command_with_a_pdf_writes_the_same_report_for_word(clindesk, table, tmp_path):
    study, pdf, word = (tmp_path / name for name in ("s.clindesk", "r.pdf", "r.docx"))
    for command in (
        ("compare", table, *QUICK, "--save", study),
        ("report", study),
        ("apply", study, table),
    ):
        status, _, errors = clindesk(*command, "--pdf", pdf, "--docx", word)
        assert (status, errors) == (0, "")
        printed = " ".join(" ".join(p.extract_text() for p in PdfReader(pdf).pages).split())
        assert len([title for title in titles(word) if title in printed]) >= 3
        word.unlink()


def test_a_character_that_no_font_has_is_named_and_the_file_still_written(
    clindesk, table, tmp_path
):
    pdf = tmp_path / "r.pdf"
    status, _, errors = clindesk("compare", table, *QUICK, "--title", "a\u0378", "--pdf", pdf)
    assert status == 0 and "U+0378" in errors and pdf.exists()


def test_word_never_replaces_the_table(clindesk, table):
    before = table.read_bytes()
    assert clindesk("compare", table, *QUICK, "--docx", table)[0] != 0
    assert table.read_bytes() == before
