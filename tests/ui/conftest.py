import gc
from dataclasses import replace

import psutil
import pytest
from PySide6.QtCore import QThread
from shiboken6 import isValid

from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.study import opening
from clindesk.ui.app import open_window
from clindesk.ui.errors import log_path
from tests.engine.making import patients
from tests.ui.driver import Driver, pause


@pytest.fixture
def user(qapp, qtbot, tmp_path, monkeypatch):
    """The real window. A test fails if it leaves a process, a thread or a logged error behind."""
    monkeypatch.setenv("CLINDESK_HOME", str(tmp_path / "home"))
    # Workers then load only the classifiers that the test runs.
    monkeypatch.setattr("clindesk.ui.session.warm_up", opening.warm_up)
    earlier = set(psutil.Process().children())
    window = open_window(None, "en")
    driver = Driver(window)
    yield driver
    window, threads = driver.window, driver.window.findChildren(QThread)
    driver.close()
    # Offscreen, Qt would free a copied table after Python has ended, and crash.
    qapp.clipboard().clear()
    assert not any(isValid(thread) and thread.isRunning() for thread in threads)
    window.deleteLater()
    pause()
    gc.unfreeze()
    assert set(psutil.Process().children()) <= earlier
    assert not log_path().exists(), log_path().read_text()


@pytest.fixture
def table_file(tmp_path):
    path = tmp_path / "ward.csv"
    patients().to_csv(path, index=False)
    return path


@pytest.fixture
def compared(user, table_file):
    """After a short run of two classifiers."""
    user.open(table_file)
    plan = user.session.plan
    classifiers = tuple(spec for spec in plan.classifiers if spec.key in ("logistic", "tree"))
    user.session.change_plan(
        classifiers=classifiers, validation=replace(plan.validation, scheme=StratifiedKFold(4))
    )
    user.click("Run")
    return user
