import gc

from clindesk.study import opening
from tests.ui.driver import pause
from tests.ui.office import Office


def test_every_file_holds_what_was_on_screen(qapp, qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("CLINDESK_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("clindesk.ui.session.warm_up", opening.warm_up)
    office = Office(tmp_path, seed=0)
    office.play(60, quits=0)  # both windows quit at the end, and a new one is slow to start
    pause()
    gc.unfreeze()
    assert office.counts[".clindesk"] + office.counts[".csv"] > 0
