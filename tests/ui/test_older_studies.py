"""Studies of earlier formats, in the real window."""

import shutil

import pytest

from clindesk.store.files import STUDY_SUFFIX, load_study
from clindesk.ui.results.tabs import TABS
from tests.store.make_format_sample import SAMPLES

OLDER = [path for each in sorted(SAMPLES.iterdir())[:-1] for path in each.glob(f"*{STUDY_SUFFIX}")]


@pytest.mark.parametrize("sample", OLDER, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_every_tab_of_every_run_opens(user, tmp_path, sample):
    user.open(shutil.copyfile(sample, tmp_path / sample.name))
    for position, saved in enumerate(load_study(sample).runs):
        user.session.show_run(position)
        user.settle()
        assert user.session.run.result.evaluations.keys() == saved.result.evaluations.keys()
        for tab in TABS:
            if tab.applies(user.session):
                user.go(tab.key)
                assert user.window.workspace.page == tab.key
