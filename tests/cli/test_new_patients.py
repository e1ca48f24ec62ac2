"""A second table's traps are mended or asked about, and the right answer gives the right risks."""

import json

import docx
import numpy as np
import pandas as pd
import pytest

from clindesk.store.files import load_model
from tests.engine.applying.clinic import save_ward_model, ward

NEW = ward(200, 1)
SOME = NEW.index % 4 == 0


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_ward_model(tmp_path_factory.mktemp("model") / "ward.clindesk-model")


@pytest.fixture
def apply(clindesk, model, tmp_path):
    """Gives the status, the JSON, and the predictions if any were written."""

    def call(frame, *words):
        table, risks = tmp_path / "new.csv", tmp_path / "risks.csv"
        frame.to_csv(table, index=False)
        risks.unlink(missing_ok=True)
        status, output, _ = clindesk(
            "apply", model, table, "--json", "--predictions", risks, *words
        )
        return status, json.loads(output), pd.read_csv(risks) if risks.exists() else None

    return call


@pytest.mark.parametrize(
    ("code", "changes"),
    [
        ("unit-change", {"glucose": NEW.glucose / 18.016}),
        ("unit-change", {"weight": NEW.weight * 2.2046}),
        ("far-outside-range", {"glucose": NEW.glucose / np.where(SOME, 18.016, 1)}),
        ("far-outside-range", {"glucose": NEW.glucose / np.where(SOME, 1, 18.016)}),
        ("far-outside-range", {"weight": NEW.weight * np.where(SOME, 2.2046, 1)}),
        ("other-coding", {"smoker": NEW.smoker + 1}),
        ("other-coding", {"smoker": 2 - NEW.smoker}),
        ("other-coding", {"smoker": NEW.smoker.map({0: "never", 1: "ever"})}),
        ("unseen-level", {"sex": NEW.sex.map({"female": "donna", "male": "uomo"})}),
        ("unknown-class", {"disease": NEW.disease.map({"no": 2, "yes": 1})}),
    ],
)
def test_nothing_is_written_until_an_answer_puts_it_right(apply, tmp_path, code, changes):
    right, table, updated = apply(NEW)[2], NEW.assign(**changes), tmp_path / "updated"
    status, found, risks = apply(table, "--recalibrate", updated)
    assert (status, risks, updated.exists()) == (2, None, False)
    (question,) = found["questions"]
    assert (question["code"], question["columns"]) == (code, list(changes))
    answered = [apply(table, *answer) for answer in question["answers"]]
    # No bound can tell the lightest patient in pounds from a heavy one in kilograms.
    overlapping = code == "far-outside-range" and "weight" in changes
    assert any(
        status == 0
        and (abs(risks.risk - right.risk) > 1e-3).sum() <= overlapping
        and risks.outcome.equals(right.outcome)
        for status, _, risks in answered
    )


def test_a_column_of_another_name_is_matched_by_an_option(apply):
    renamed = NEW.rename(columns={"glucose": "glicemia"})
    assert apply(renamed, "--column", "Glucose=glicemia")[2].equals(apply(NEW)[2])


def test_what_is_waived_stays_among_the_findings(apply):
    status, found, _ = apply(NEW.assign(glucose=NEW.glucose / 18), "--as-is", "all")
    assert (status, found["findings"][0]["code"]) == (0, "unit-change")


@pytest.mark.parametrize("rows", [200, 6])
def test_999_is_an_empty_cell_and_that_risk_has_its_range(apply, rows):
    new, some = NEW[:rows], SOME[:rows]
    right, empty = apply(new)[2], apply(new.assign(glucose=new.glucose.mask(some)))[2]
    status, found, risks = apply(new.assign(glucose=new.glucose.mask(some, 999)))
    assert (status, [mend["code"] for mend in found["mended"]]) == (0, ["suspect-values"])
    assert risks.equals(empty)
    assert risks.lowest_risk.notna().tolist() == some.tolist()
    assert right.risk[some].between(risks.lowest_risk[some], risks.highest_risk[some]).mean() > 0.95


def test_one_slip_is_flagged_and_asks_nothing(apply):
    first = NEW.index == 0
    table = NEW.assign(glucose=NEW.glucose.mask(first, 5.1), sex=NEW.sex.mask(first, "other"))
    status, _, risks = apply(table)
    assert status == 0 and "glucose" in risks["flags"][0] and "sex" in risks["flags"][0]


@pytest.mark.parametrize("columns", [list(NEW), list(NEW)[:-1]])
def test_a_report_on_one_patient_holds_neither_values_nor_risk(
    qapp, apply, clindesk, model, tmp_path, columns
):
    one, word = NEW[columns][:1].assign(glucose=187.43, weight=61.27), tmp_path / "one.docx"
    _, found, risks = apply(one, "--docx", word)
    document = docx.Document(word).element.body
    shared = json.dumps(found) + clindesk("apply", model, tmp_path / "new.csv")[1]
    shared += " ".join(document.itertext())
    assert not [
        text for text in ("187", "61.3", "61.27", f" {risks.risk[0]:.0%}") if text in shared
    ]
    assert found["classes"] is found["models"]["logistic"]["predicted"] is None


def test_the_word_file_has_results_and_limitations(qapp, apply, tmp_path):
    word, updated = tmp_path / "validation.docx", tmp_path / "updated"
    apply(NEW, "--docx", word, "--recalibrate", updated)
    paragraphs = docx.Document(word).paragraphs
    top = [each.text for each in paragraphs if each.style.name == "Heading 1"]
    assert {"Results", "Limitations"} <= set(top)
    texts = [each.text for each in paragraphs]
    results = " ".join(texts[texts.index("Results") : texts.index("Limitations")])
    intercept = load_model(updated).recalibrations[0].intercept
    assert f"{abs(intercept):.4f}" in results


def test_some_rows_give_what_a_file_of_those_rows_would(apply):
    frame = NEW.assign(
        hospital=np.resize(["Leeds", "York", "Hull"], 200), year=NEW.index % 10 + 2010
    )
    wanted = (frame.hospital != "Hull") & (frame.year >= 2013)
    only = ("--only", "hospital=Leeds", "--only", "hospital=york", "--only", "year>=2013")
    _, found, risks = apply(frame, *only)
    _, alone, expected = apply(frame[wanted])
    assert found["models"] == alone["models"] and found["not_chosen"] == (~wanted).sum()
    assert risks.risk.tolist() == expected.risk.tolist()
    assert risks.row.tolist() == list(frame.index[wanted] + 1)


@pytest.mark.parametrize("condition", ["hospital", "hospital=Bath", "age>200", "patient=Rossi 7"])
def test_a_condition_that_is_unreadable_empty_or_personal_is_refused(
    clindesk, model, tmp_path, condition
):
    frame = NEW.assign(hospital="York", patient=[f"Rossi {row}" for row in NEW.index])
    frame.to_csv(tmp_path / "new.csv", index=False)
    assert clindesk("apply", model, tmp_path / "new.csv", "--only", condition)[0] == 2


def test_a_condition_does_not_name_a_rare_category(clindesk, model, tmp_path):
    NEW.assign(hospital=["Tiny clinic"] * 2 + ["York", "Leeds"] * 99).to_csv(
        tmp_path / "new.csv", index=False
    )
    status, output, _ = clindesk(
        "apply", model, tmp_path / "new.csv", "--only", "hospital!=Tiny clinic"
    )
    assert status == 0 and "198 patients" in output and "Tiny" not in output
