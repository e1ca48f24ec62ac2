import zipfile
from dataclasses import replace

import numpy as np
import pytest

from clindesk.engine.applying.apply import apply_model
from clindesk.engine.data.curves import Curve
from clindesk.engine.data.missing import MISSING_RULES
from clindesk.engine.data.personal import Personal
from clindesk.engine.data.roles import Roles
from clindesk.engine.features.terms import Log
from clindesk.engine.results.reporting import Answers, Reporting
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.report.applying.model_card import disclosures, model_blocks
from clindesk.report.applying.patient import patient_blocks
from clindesk.store import codec
from clindesk.store.codec import encode
from clindesk.store.files import load_model, save_model
from clindesk.store.tags import VOCABULARY
from clindesk.study.study import shared_model
from clindesk.tables.cleaning import recipe as steps
from clindesk.text import InputError
from tests.engine.applying.clinic import patients, run_on, sheet_of
from tests.engine.making import YES_NO_CLASSIFIERS

ROWS = 83  # a length that no other array would have


@pytest.fixture(scope="module")
def everything(one_worker):
    columns = patients(ROWS + 1) | {"doctor": ["Rossi", "Bianchi"] * 42}
    cleaning = (
        steps.KeepRows("patient", "not-in", ("P0007",)),
        steps.MergeLevels("patient", ("P0001",), "P0002"),
        steps.MergeLevels("doctor", ("Rossi",), "Verdi"),
        steps.IncludeRows((2,)),
    )
    roles = Roles("disease", "sì", ("age", "glucose", "city"))
    return run_on(one_worker, columns, YES_NO_CLASSIFIERS, cleaning, roles=roles)


@pytest.mark.parametrize("key", YES_NO_CLASSIFIERS)
def test_a_model_file_scores_as_fitted_and_names_no_patient(everything, key, tmp_path):
    shared, path, sheet = shared_model(everything, key), tmp_path / "m", sheet_of(patients(9, 1))
    save_model(shared, path)
    risks = apply_model(load_model(path), sheet).risks
    assert np.array_equal(risks, apply_model(shared, sheet).risks)
    with zipfile.ZipFile(path) as archive:
        text = archive.read("objects.json").decode()
    assert not any(word in text for word in ("P00", "Rossi", "training.csv"))
    warned = any("contains patient data" in caution.text for caution in disclosures(shared))
    assert warned == (key in ("svm-rbf", "knn"))
    assert warned or not any(
        ROWS in array.shape for array in encode(load_model(path), VOCABULARY)[1]
    )


def test_a_model_that_lists_patients_is_not_saved(one_worker, tmp_path):
    run = run_on(
        one_worker,
        patients(visits=2),
        steps=(steps.SetKind("patient", "category"),),
        roles=Roles("disease", "sì", ("age", "patient")),
    )
    with pytest.raises(InputError, match="“patient”, which look like"):
        save_model(shared_model(run, "logistic"), tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_a_category_that_the_file_will_not_name_is_pointed_out(trained):
    shared = shared_model(trained, "logistic")
    assert not list(disclosures(shared))
    [caution] = disclosures(replace(shared, personal=(Personal("city", "Lodi", "?"),)))
    assert "“city”" in caution.text


def test_a_model_carries_the_flaw_of_its_study_until_that_is_dismissed(one_worker, tmp_path):
    columns = patients()
    columns["stay"] = [row % 5 + 20 * (ill == "sì") for row, ill in enumerate(columns["disease"])]
    run = run_on(one_worker, columns)
    save_model(shared_model(run, "logistic"), tmp_path / "m")
    shared = load_model(tmp_path / "m")
    for blocks in (model_blocks(shared), patient_blocks(shared, run.result.dataset.x[0])):
        assert "its outcome is given away by “stay”" in repr(list(blocks))
    assert apply_model(shared, sheet_of(columns)).findings[0].code == "flawed-study"

    dismissed = replace(
        run, reporting=Reporting(dismissed=tuple(one.key for one in run.result.findings))
    )
    assert "flawed-study" not in [one.code for one in shared_model(dismissed, "logistic").caveats]


def test_other_caveats_travel_with_a_model_and_a_sound_one_has_none(one_worker, trained):
    def caveats(run):
        return [one.code for one in shared_model(run, "logistic").caveats]

    noise = patients() | {"disease": patients(seed=5)["disease"]}
    sampled = Reporting(answers=Answers(sampled_separately=True))
    assert caveats(trained) == []
    assert caveats(run_on(one_worker, noise)) == ["no-better-than-chance"]
    assert caveats(replace(trained, reporting=sampled)) == ["case-control"]
    timid = run_on(
        one_worker, patients(300), classifiers=(ClassifierSpec("logistic", {"C": 0.001}),)
    )
    assert caveats(timid) == ["poor-calibration"]


def test_a_model_holds_no_patients_extreme_value_even_if_its_fit_did(one_worker):
    columns = patients()
    columns["age"][:2] = 3.4179, 217.351
    changes = {"curves": (Curve("age", log=True),), "missing": MISSING_RULES["regression"]}
    shared = shared_model(run_on(one_worker, columns, changes=changes), "logistic")
    prepared = shared.model.preparation
    terms = tuple(replace(t, lowest=3.4179) if isinstance(t, Log) else t for t in prepared.terms)
    limits = np.vstack([[3.4179, 217.351], prepared.imputation.limits[1:]])
    older = replace(prepared, terms=terms, imputation=replace(prepared.imputation, limits=limits))
    for each in (shared, replace(shared, model=replace(shared.model, preparation=older))):
        records, arrays = codec.encode(each.anonymous, VOCABULARY)
        stored = repr(records) + repr([array.tolist() for array in arrays])
        assert "3.4179" not in stored and "217.351" not in stored
