"""The Italian catalogue against the source, and the guide's files."""

import re
import runpy
from pathlib import Path
from string import Formatter

import polib
import pytest

from clindesk.paths import RESOURCES
from clindesk.text import LANGUAGES, InputError, set_language, tr, trn

SCRIPT = Path(__file__).parents[2] / "packaging" / "translations"


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile(str(RESOURCES / "locale" / "it.po"))


def pairs(catalogue):
    for entry in catalogue:
        if entry.msgid_plural:
            yield entry.msgid, entry.msgstr_plural[0]
            yield entry.msgid_plural, entry.msgstr_plural[1]
        else:
            yield entry.msgid, entry.msgstr


def placeholders(sentence):
    return {parts[1:] for parts in Formatter().parse(sentence) if parts[1] is not None}


def test_every_sentence_is_translated_and_none_is_obsolete(catalogue):
    wanted = set(runpy.run_path(str(SCRIPT))["sentences"]().items())
    done = {(entry.msgid, entry.msgid_plural) for entry in catalogue if entry.translated()}
    assert wanted - done == set(), "run packaging/translations, and translate what it lists"
    assert len(catalogue) == len(wanted), "run packaging/translations to drop obsolete entries"


def test_both_languages_have_the_same_placeholders(catalogue):
    assert [en for en, it in pairs(catalogue) if placeholders(en) != placeholders(it)] == []


def test_numbers_written_into_sentences_have_the_decimal_comma(catalogue):
    # The exceptions are what one types on the command line, and the question about decimal marks.
    literal = re.compile(r"=\d|1\.234|doi:")
    pointed = [it for _, it in pairs(catalogue) if re.search(r"\d\.\d", it)]
    assert [it for it in pointed if not literal.search(it)] == []


def test_italian_sentences_keep_one_impersonal_register(catalogue):
    # Buttons and menus, which have no full stop, keep the imperative that software uses.
    familiar = re.compile(
        r"\b(tu|ti|tuo|tua|tuoi|tue|hai|puoi|scegli|aggiungi|escludi|premi)\b", re.I
    )
    assert [it for _, it in pairs(catalogue) if it.endswith(".") and familiar.search(it)] == []


def test_sentences_follow_the_language_and_keep_the_users_text():
    error = InputError("Fill in “{field}”.", field="{0} <b>")
    assert str(error) == "Fill in “{0} <b>”."
    set_language("it")
    assert "“{0} <b>”" in str(error)
    assert "Fill in" not in str(error)
    assert tr("Confusion matrices") == "Matrici di confusione"
    assert [trn("{n} row", "{n} rows", n) for n in (0, 1, 2)] == ["0 righe", "1 riga", "2 righe"]


def test_each_guide_shows_its_own_pictures():
    folder = RESOURCES / "guide"
    for code in LANGUAGES:
        text = (folder / f"{code}.md").read_text(encoding="utf-8")
        shown = set(re.findall(r"!\[[^]]+\]\((.+?)\)", text))
        assert shown
        assert shown == {path.name for path in folder.glob(f"{code}-*.png")}
    assert sum(path.stat().st_size for path in folder.iterdir()) < 1_000_000
