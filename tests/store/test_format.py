"""Every version's sample files must open whole, in every later release."""

import dataclasses
import json
import shutil
import subprocess
import sys
import zipfile
from inspect import isabstract
from typing import get_args

import numpy as np
import pytest

from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.personal import Personal
from clindesk.engine.features.terms import Cube
from clindesk.engine.results.case_control import AtPrevalence
from clindesk.findings.alike import Alike
from clindesk.report.contents import CONTENTS
from clindesk.report.view import Length, View
from clindesk.store.archive import FORMAT_VERSION
from clindesk.store.codec import encode
from clindesk.store.files import (
    MODEL_SUFFIX,
    STUDY_SUFFIX,
    load_either,
    load_model,
    load_study,
    save_model,
    save_study,
)
from clindesk.store.tags import VOCABULARY
from clindesk.study.applying import ModelStudy
from clindesk.study.study import Study
from tests.store.make_format_sample import SAMPLES, STUDY, TRIED, figures, layout


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)
def folder(request):
    return request.param


def test_the_samples_give_the_numbers_that_they_gave_when_fitted(folder):
    found = figures(folder)
    expected = json.loads((folder / "expected.json").read_text())
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=0, atol=1e-9, err_msg=name)


def stored_files(folder):
    """Each with how to load it and how to save it."""
    yield from ((path, load_either, save_study) for path in folder.glob(f"*{STUDY_SUFFIX}"))
    yield from ((path, load_model, save_model) for path in folder.glob(f"*{MODEL_SUFFIX}"))


def test_the_samples_hold_every_stored_class_and_lose_none(folder):
    missing = set(json.loads((folder / "layout.json").read_text()))
    for path, load, _ in stored_files(folder):
        with zipfile.ZipFile(path) as archive:
            stored = {record["class"] for record in json.loads(archive.read("objects.json"))}
        assert stored <= {record["class"] for record in encode(load(path), VOCABULARY)[0]}
        assert path.stat().st_size < 600_000
        missing -= stored
    assert missing == {"Failure"}


def test_every_run_of_the_samples_fills_every_section_of_the_report(folder):
    for path in {*folder.glob(f"*{STUDY_SUFFIX}")} - {folder / TRIED}:
        study = load_study(path)
        for run in study.runs:
            view = View(run, study.runs, Length.WITH_APPENDIX)
            for entry in CONTENTS:
                view.printed += entry.sections(view)
            assert view.printed
            for each in run.result.evaluations.values():
                assert each.candidates[each.chosen[-1]].items() <= each.final.settings.items()


def test_the_newest_samples_are_of_the_present_format():
    newest = SAMPLES / f"version-{FORMAT_VERSION}"
    assert json.loads((newest / "layout.json").read_text()) == layout()


def test_every_released_tag_is_still_known(folder):
    assert json.loads((folder / "layout.json").read_text()).keys() <= layout().keys()


def test_saved_again_in_the_present_format_the_samples_give_the_same_numbers(folder, tmp_path):
    for path, load, save in stored_files(folder):
        save(load(path), tmp_path / path.name)
    shutil.copy(folder / "new.csv", tmp_path)
    np.testing.assert_equal(figures(tmp_path), figures(folder))
    with zipfile.ZipFile(tmp_path / STUDY) as archive:
        assert json.loads(archive.read("manifest.json"))["version"] == FORMAT_VERSION


def _own_subclasses(hint):
    found = hint.__subclasses__() if dataclasses.is_dataclass(hint) else ()
    return [each for each in found if each.__module__.startswith("clindesk.")]


def test_every_class_that_a_study_or_model_can_hold_has_a_tag():
    def classes(hint):
        if dataclasses.is_dataclass(hint) and hint not in VOCABULARY.registries:
            yield from () if isabstract(hint) else (hint,)
        for argument in get_args(hint) or _own_subclasses(hint):
            yield from classes(argument)

    hints = [hint for each in VOCABULARY.by_tag.values() for _, hint in each.fields.values()]
    held = {Study, ModelStudy, SharedModel, *(each for hint in hints for each in classes(hint))}
    # These exist only in what is made for printing.
    assert held - {Personal, Cube, AtPrevalence, Alike} == VOCABULARY.by_class.keys()


def test_reopening_needs_no_scikit_learn_and_no_pickle(sample_path):
    script = """
import pickle, sys
from pathlib import Path
sys.modules["sklearn"] = pickle.load = pickle.loads = None
from clindesk.store.files import load_study
from clindesk.study.study import shared_model
run = load_study(Path(sys.argv[1])).runs[-1]
row = run.result.dataset.x[:1]
print(sum(len(shared_model(run, key).model.risks(row)) for key in run.result.evaluations))
"""
    done = subprocess.run([sys.executable, "-c", script, sample_path], capture_output=True)
    assert done.stdout.strip() == b"%d" % len(
        load_study(sample_path).runs[-1].result.evaluations
    ), done.stderr
