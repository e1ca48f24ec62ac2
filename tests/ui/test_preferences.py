import os
import threading
from pathlib import Path

import pytest

from clindesk.ui import preferences


@pytest.mark.parametrize("silent", [False, True])
def test_a_last_folder_that_cannot_be_reached_is_passed_over(qapp, tmp_path, monkeypatch, silent):
    monkeypatch.setenv("CLINDESK_HOME", str(tmp_path))
    preferences.Preferences().set_folder(tmp_path)
    assert preferences.Preferences().folder() == tmp_path
    timed_out = threading.Event()

    def dead_share(*_, **__):
        if silent:
            timed_out.wait()
        raise PermissionError

    with monkeypatch.context() as gone:
        gone.setattr(os, "scandir", dead_share)
        gone.setattr(Path, "is_dir", dead_share)
        folder = preferences.Preferences().folder()
    timed_out.set()
    assert folder == Path.home()
