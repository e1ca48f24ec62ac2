"""Every version's sample files must open whole, in every later release."""

import dataclasses
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from clindesk.engine.applying.shared import SharedModel
from clindesk.store.archive import FORMAT_VERSION
from clindesk.store.codec import encode, stored_classes
from clindesk.store.files import load_model, load_study
from clindesk.store.study import Study
from tests.store.make_format_sample import MODEL, SAMPLES, STUDY, figures, layout


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def folder(request):
    return SAMPLES / f"version-{request.param}"


def test_the_samples_give_the_numbers_that_they_gave_when_fitted(folder):
    found = figures(load_study(folder / STUDY), load_model(folder / MODEL), folder / "new.csv")
    expected = json.loads((folder / "expected.json").read_text())
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=0, atol=1e-9, err_msg=name)


def test_the_sample_holds_every_stored_class_and_loses_none(folder):
    with zipfile.ZipFile(folder / STUDY) as archive:
        stored = {record["class"] for record in json.loads(archive.read("objects.json"))}
    recorded = json.loads((folder / "layout.json").read_text())
    assert recorded.keys() - stored <= {"Failure", "SharedModel", "Estimate"}
    assert stored <= {record["class"] for record in encode(load_study(folder / STUDY))[0]}
    assert (folder / STUDY).stat().st_size < 400_000


def test_no_stored_name_has_changed_and_every_new_field_has_a_default(folder):
    classes, now = stored_classes(Study) | stored_classes(SharedModel), layout()
    for name, fields in json.loads((folder / "layout.json").read_text()).items():
        assert name in now, f"saved files hold a class called {name}"
        assert set(fields) <= set(now[name]), f"saved files hold these fields of {name}"
        for field in dataclasses.fields(classes[name]):
            required = field.default is field.default_factory is dataclasses.MISSING
            assert field.name in fields or not required, f"{name}.{field.name} needs a default"


def test_reopening_needs_no_scikit_learn_and_no_pickle(sample_path):
    script = """
import pickle, sys
from pathlib import Path
sys.modules["sklearn"] = pickle.load = pickle.loads = None
from clindesk.store.files import load_study
from clindesk.store.study import shared_model
run = load_study(Path(sys.argv[1])).runs[-1]
row = run.result.dataset.x[:1]
print(sum(len(shared_model(run, key).model.risks(row)) for key in run.result.evaluations))
"""
    done = subprocess.run([sys.executable, "-c", script, sample_path], capture_output=True)
    assert done.stdout.strip() == b"8", done.stderr
