import pandas as pd
import pytest

from clindesk.engine.data.proposals.roles import Proposal, propose
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import read_sheet
from tests.engine.making import table_of


def proposal_for(columns):
    return propose(table_of(pd.DataFrame({"age": range(41, 101, 3), **columns})))


@pytest.mark.parametrize("case_is_rarer", [True, False])
@pytest.mark.parametrize(
    ("case", "other", "sure"),
    [
        ("1", "0", True),
        ("Sì", "no", True),
        ("TRUE", "FALSE", True),
        ("pos", "neg", True),
        ("Dead", "Alive", True),
        ("malignant", "benign", True),
        ("relapse", "no relapse", True),
        ("Non-survivor", "Survivor", True),
        ("not healthy", "healthy", True),
        ("2", "1", False),
        ("ckd", "notckd", False),
        ("with sepsis", "without sepsis", False),
        ("recurrence", "disease-free", False),
        ("responder", "non-responder", False),
        ("high", "low", False),
        ("dead of disease", "alive with disease", False),
        ("dead", "alive without disease", False),
    ],
)
def test_the_class_to_detect(case, other, sure, case_is_rarer):
    cases = 5 if case_is_rarer else 15
    found = proposal_for({"outcome": [case] * cases + [other] * (20 - cases)})
    assert found == Proposal("outcome", case, sure)


@pytest.mark.parametrize(
    "classes", ["Recidiva|Deceduto|Vivo senza malattia", "relapse|died|alive, no relapse"]
)
def test_beside_the_living_and_the_dead_the_event_is_the_third_status(classes):
    event, dead, alive = classes.split("|")
    assert proposal_for({"outcome": [event] * 6 + [dead] * 4 + [alive] * 10}).positive == event


@pytest.mark.parametrize("classes", ["B|M", "cured|failed", "poor|fair|good", "0|1|2"])
def test_classes_that_do_not_name_the_case_are_a_question(classes):
    assert not proposal_for({"outcome": (classes.split("|") * 10)[:20]}).sure


@pytest.mark.parametrize(
    ("names", "outcome", "sure"),
    [
        ("smoker|died", "died", True),
        ("outcome|Smoker (Y/N)", "outcome", True),
        ("marital status|Outcome (Y/N)|diabetic y/n", "Outcome (Y/N)", True),
        ("heart_disease|stroke", "stroke", False),
        ("died|smoker", "died", False),
        ("relapse|death", "death", False),
        ("outcome|outcome at 1 year", "outcome", False),
        ("smoker|NYHA class", "NYHA class", False),
        ("smoker", "smoker", False),
        ("smoker|outcome (1 = alive)", "outcome (1 = alive)", False),
    ],
)
def test_the_outcome(names, outcome, sure):
    found = proposal_for({name: [0, 1] * 10 for name in names.split("|")})
    assert found == Proposal(outcome, "1", sure)


def test_no_column_has_classes():
    assert proposal_for({}) == Proposal(None, None, False)


@pytest.mark.parametrize(
    ("name", "outcome", "positive", "sure"),
    [
        ("heart_cleveland", "disease", "yes", True),
        ("asah", "outcome", "Poor", True),
        ("parkinsons_voice", "status", "1", True),
        ("colon_alon", "tissue", "tumour", False),
        ("flchain", "death", "1", False),
        ("clinical/stroke_ist", "dead_at_6_months", "yes", False),
    ],
)
def test_real_tables(real_tables, name, outcome, positive, sure):
    table = build_table(read_sheet(real_tables / f"{name}.csv"))
    assert propose(table) == Proposal(outcome, positive, sure)
