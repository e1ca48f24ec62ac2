import re
from pathlib import Path

import pytest

from clindesk.findings import (
    DEFINITIONS,
    Definition,
    Finding,
    about_cells,
    about_joins,
    about_layout,
)
from clindesk.findings.about_applying import FLAWED_STUDY
from clindesk.findings.alike import together
from clindesk.findings.definition import Caution, Mended, ranked
from clindesk.findings.remedies import AddStep
from clindesk.tables.cleaning.recipe import step_for
from clindesk.text import SEVERITIES, set_language, tr

DOCS = Path(__file__).parents[2] / "docs"
NUMBERS = (
    "last rows value patients events parameters needed times first asked used count folds "
    "weight horizon longest fits low high old new wanted header_row numeric low_is_risk bound "
    "factor repeated timed prevalence"
)
DETAILS = {
    **dict.fromkeys(NUMBERS.split(), 3),
    **dict.fromkeys(("unit", "sheet", "name", "detail", "other"), "x"),
    **{
        name: ["a", "b"]
        for name in ("dates", "starts", "deaths", "codes", "sheets", "levels", "known")
    },
    **dict.fromkeys(("auc", "training", "test", "slope", "intercept", "share"), 0.625),
    **dict.fromkeys(("sensitivity", "when_empty", "when_filled", "risk", "suited"), 0.125),
    "discrimination": {"level": "old", "auc": [0.6, 0.8]},
    "calibration": {"level": "old", "predicted": [0.1, 0.3], "observed": [0.2, 0.25]},
    **{"group": "level", "level": "new", "main": True, "earlier": 3, "at": 5, "instead": 3},
    **dict.fromkeys(("at_unit", "instead_unit"), "years"),
    **dict.fromkeys(("assumed", "found"), 0.75),
    **{"start": "a", "event": "b", "last": "c", "deaths": ["d"]},
    "mark": ",",
    "order": "day-first",
    "by": "values",
    "cause": "outcome-leak",
    "classifier": "Decision tree",
    "settings": ["Decision tree"],
    "file_rows": [4, 5],
}
CELLS = {
    "rows": [4711, 4712],
    "cells": ["Rossi", "Verdi"],
    "cell": "Rossi;54",
    "pairs": [["Rosi", "Rossi"]],
    "groups": [["Rossi", "rossi"]],
}


def example(definition, severity=None):
    of_reading = definition in (*vars(about_cells).values(), *vars(about_layout).values())
    of_reading |= definition in about_joins.ALL
    of_steps = (about_cells.NOT_DERIVED, about_cells.BEYOND_CUTOFF, about_cells.NEGATIVE_SPAN)
    of_reading &= definition not in of_steps
    return definition.found(["age"], DETAILS | (CELLS if of_reading else {}), severity)


def sentences(definition):
    for severity in SEVERITIES:
        finding = example(definition, severity)
        for applied in (False, True):
            yield from (finding.text(applied), finding.on_paper(applied))
    flaw = definition.flaw
    yield from map(finding.filled, (flaw.headline, flaw.advice, flaw.caveat))
    if isinstance(definition, Mended):
        yield finding.as_mended()
    yield from filter(None, [tr(definition.flag)])
    for remedy in example(definition, "warning").answers:
        yield remedy.label
        if isinstance(remedy, AddStep):
            yield step_for(remedy).describe()


@pytest.mark.parametrize("definition", DEFINITIONS.values(), ids=DEFINITIONS)
def test_a_definition_reads_in_both_languages(definition):
    english = list(sentences(definition))
    set_language("it")
    try:
        italian = list(sentences(definition))
    finally:
        set_language("en")
    for one, other in zip(english, italian, strict=True):
        assert one != other
        assert not re.search(r"[{}\[\]]", one + other)
    assert not re.search("Rossi|4711", example(definition).on_paper())


def test_the_manual_lists_every_code():
    manual = "".join(path.read_text(encoding="utf-8") for path in DOCS.rglob("*.md"))
    assert [code for code in DEFINITIONS if f"`{code}`" not in manual] == []


def test_an_unknown_or_repeated_code_fails():
    with pytest.raises(KeyError):
        Finding("full-moon").text()
    with pytest.raises(KeyError):
        FLAWED_STUDY.found(details={"cause": "full-moon"}).text()
    with pytest.raises(ValueError, match="twice"):
        Caution("outcome-leak", "note", "Again.")


def test_a_definition_must_say_what_is_done_about_it():
    with pytest.raises(TypeError, match="abstract"):
        Definition("full-moon", "note", "The moon is full.")


def test_routine_notes_come_after_those_that_need_thought():
    found = [Finding("identifier"), Finding("possible-codes"), Finding("imbalance", "warning")]
    assert ranked(found) == found[::-1]
    found = [Finding("title-rows"), Finding("size-assumption")]
    assert ranked(found) == found[::-1]


def test_findings_are_printed_under_the_users_labels():
    found = together(Finding("centres-mixed", columns=(name,)) for name in ("sede", "reparto"))
    said = found[0].labelled({"sede": "Hospital", "reparto": "Ward"}).on_paper()
    assert re.findall("“(.*?)”", said) == ["Hospital", "Ward"]
