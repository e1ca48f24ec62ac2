import contextlib
import gc

import pytest

from clindesk.study import opening
from clindesk.ui.app import open_window
from tests.ui.driver import Driver, pause
from tests.ui.ledger import Ledger
from tests.ui.office import Office


def test_every_file_holds_what_was_on_screen(qapp, qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("CLINDESK_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("clindesk.ui.session.warm_up", opening.warm_up)
    office = Office(tmp_path, seed=0)
    office.play(60, quits=0)  # both windows quit at the end, and a new one is slow to start
    pause()
    gc.unfreeze()
    assert office.counts[".clindesk"] + office.counts[".csv"] > 0


@pytest.mark.parametrize("agreed", [True, False])
def test_the_ledger_holds_a_replacement_to_its_own_consent(compared, tmp_path, agreed):
    """However late it is checked, an earlier save does not use up the consent to a later one."""
    user, folder = compared, tmp_path / "office"
    folder.mkdir()
    path, other = folder / "a.clindesk", Driver(open_window(None, "en"))

    def replace(box):
        button = next(each for each in box.buttons() if each.text() == "Replace")
        ledger.press(user.session, button) if agreed else button.click()

    with Ledger(folder) as ledger:
        ledger.watch(user.session)
        ledger.watch(other.session)
        ledger.named(user.session, path)
        with user.answering(user.file(path)):
            user.menu("Save study")
        ledger.check()
        user.menu("Save study")
        other.open(path)
        other.session.change_reporting(title="Theirs")
        other.menu("Save study")
        with user.answering(replace):
            user.menu("Save study")
    other.close()
    with contextlib.nullcontext() if agreed else pytest.raises(AssertionError, match="unasked"):
        ledger.check()
