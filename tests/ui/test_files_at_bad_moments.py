"""A file is only ever written with what the user meant."""

import contextlib
import csv
import errno
import os
import threading
from dataclasses import replace

import pytest

from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.store import atomic
from clindesk.store.files import load_study, save_study
from clindesk.ui import session as sessions
from clindesk.ui.app import open_window
from clindesk.ui.files import autosave
from clindesk.ui.files.autosave import RecoveryStatus
from clindesk.ui.jobs import Request
from tests.engine.making import patients
from tests.ui.driver import Driver, leave_as_a_crash_would, pause, wait_until


@pytest.fixture(scope="module")
def finished_study():
    return []


@pytest.fixture
def saved(request, user, table_file, tmp_path, finished_study):
    """A study with one run, opened from its file. The run is made once for all the tests."""
    if not finished_study:
        request.getfixturevalue("compared")
        finished_study.append(user.session.study)
        user.session.begin(None)
    study = finished_study[0]
    sheet = replace(study.sheet, origin=replace(study.sheet.origin, path=str(table_file)))
    runs = tuple(replace(run, sheet=sheet) for run in study.runs)
    save_study(replace(study, sheet=sheet, runs=runs), tmp_path / "a.clindesk")
    user.open(tmp_path / "a.clindesk")
    return tmp_path / "a.clindesk"


@pytest.fixture
def other_table(tmp_path):
    patients(50).to_csv(tmp_path / "other.csv", index=False)
    return tmp_path / "other.csv"


@contextlib.contextmanager
def slow_drive(user):
    """Whatever is opened or written inside it ends only afterwards."""
    released = threading.Event()
    user.session.filing.start(Request("", lambda _: released.wait(), lambda _: None))
    try:
        yield
    finally:
        released.set()
    user.settle()


def title_in(path):
    return load_study(path).runs[-1].reporting.title


def full_disk(*_):
    raise OSError(errno.ENOSPC, "")


def test_saving_while_a_table_loads_does_not_give_it_the_old_file(user, saved, other_table):
    with slow_drive(user):
        user.window.opener.open(other_table)
        user.session.change_reporting(title="Typed meanwhile")
        user.window.saver.save()
    assert (len(user.session.study.table), user.session.path) == (50, None)
    with user.answering(lambda dialog: dialog.reject()):
        user.menu("Save study")
    assert title_in(saved) == "Typed meanwhile"


def test_work_done_while_a_table_loads_is_asked_about(user, saved, other_table):
    with user.answering(user.button("Cancel")), slow_drive(user):
        user.window.opener.open(other_table)
        user.session.change_reporting(title="Typed meanwhile")
    assert user.session.run.reporting.title == "Typed meanwhile"


def test_a_table_that_arrives_as_a_dialog_closes_is_not_what_it_named(
    user, saved, other_table, tmp_path
):
    def name_the_copy(dialog):
        wait_until(lambda: user.window.leaving.postponed)
        user.file(tmp_path / "copy.clindesk")(dialog)
        for _ in range(5):  # the dialog is hidden, and has yet to return its answer
            pause(0.05)

    rows = len(user.session.study.table)
    user.window.opener.open(other_table)
    with user.answering(name_the_copy):
        user.window.saver.save(ask=True)
    user.settle()
    assert len(load_study(tmp_path / "copy.clindesk").table) == rows
    assert (len(user.session.study.table), user.session.path) == (50, None)


def test_a_save_follows_a_save_as_that_has_not_ended(user, saved, tmp_path):
    with slow_drive(user):
        with user.answering(user.file(tmp_path / "b.clindesk")):
            user.window.saver.save(ask=True)
        user.session.change_reporting(title="For b")
        user.window.saver.save()
    assert (title_in(saved), title_in(tmp_path / "b.clindesk")) == ("", "For b")
    assert not user.session.unsaved


def test_during_a_second_run_files_hold_the_run_on_screen(user, saved, tmp_path, monkeypatch):
    session, fitted, real_run = user.session, threading.Event(), sessions.run

    def still_testing(table, plan, job, *_):
        fitted.wait()
        job.on_partial(real_run(table, plan, job))
        job.cancel.wait()
        job.advance(1)

    monkeypatch.setattr(sessions, "run", still_testing)
    session.change_plan(validation=replace(session.plan.validation, scheme=StratifiedKFold(3)))
    user.settle()
    user.click("Run", wait=False)
    try:
        assert not user.window.workspace.sidebar.export_button.isEnabled()
        user.window.saver.export_predictions()  # no dialog opens
    finally:
        fitted.set()
    wait_until(lambda: session.arriving and session.displayed.result.is_compared)
    assert user.window.workspace.sidebar.export_button.isEnabled()
    with user.answering(user.file(tmp_path / "risks.csv")):
        user.window.saver.export_predictions()
    user.window.saver.save()
    keeping = user.window.autosave
    wait_until(
        lambda: not (session.filing.busy or keeping._timer.isActive() or keeping.runner.busy)
    )
    with (tmp_path / "risks.csv").open(encoding="utf-8-sig") as file:
        assert {row["fold"] for row in csv.DictReader(file)} == {"1", "2", "3"}
    assert [run.result.splits.count for run in load_study(saved).runs] == [4, 3]
    assert session.computing.busy


def save_elsewhere(source, path, title):
    theirs = load_study(source)
    run = replace(theirs.runs[0], reporting=theirs.runs[0].reporting_with(title=title))
    save_study(replace(theirs, runs=(run,)), path)


def test_a_name_that_is_taken_while_its_save_waits_is_asked_about(user, saved, tmp_path):
    path = tmp_path / "b.clindesk"
    with user.answering(user.file(path), user.button("Cancel")), slow_drive(user):
        user.window.saver.save(ask=True)
        save_elsewhere(saved, path, "Theirs")
    assert (title_in(path), user.session.path) == ("Theirs", saved)


def test_replacing_covers_only_the_version_that_was_asked_about(user, saved):
    def replace_too_late(box):
        save_elsewhere(saved, saved, "Theirs, again")
        user.button("Replace")(box)

    save_elsewhere(saved, saved, "Theirs")
    user.session.change_reporting(title="Mine")
    with user.answering(replace_too_late, user.button("Cancel")):
        user.menu("Save study")
    assert (title_in(saved), user.session.unsaved) == ("Theirs, again", True)


@pytest.mark.parametrize("answer", ["Cancel", "Replace", "Save study as…"])
def test_a_file_that_another_window_saved_is_asked_about(user, saved, tmp_path, answer):
    save_elsewhere(saved, saved, "Theirs")
    user.session.change_reporting(title="Mine")
    naming = [user.file(tmp_path / "b.clindesk")] * (answer == "Save study as…")
    with user.answering(user.button(answer), *naming):
        user.menu("Save study")
    assert title_in(saved) == ("Mine" if answer == "Replace" else "Theirs")
    assert user.session.unsaved == (answer == "Cancel")
    assert user.session.unsaved or title_in(user.session.path) == "Mine"


def test_a_reopened_study_spares_its_table(user, saved, table_file):
    before = table_file.read_bytes()
    with user.answering(user.file(table_file), user.button("Yes")):
        user.menu("Export predictions…")
    assert table_file.read_bytes() == before


@pytest.mark.parametrize("fails", [False, True])
def test_quitting_waits_for_an_export_and_stays_if_it_fails(
    user, saved, tmp_path, monkeypatch, fails
):
    with slow_drive(user):
        with user.answering(user.file(tmp_path / "risks.xlsx")):
            user.window.saver.export_predictions()
        user.window.close()
        assert user.window.isVisible()
        if fails:
            monkeypatch.setattr(os, "fsync", full_disk)
    assert ((tmp_path / "risks.xlsx").exists(), user.window.isVisible()) == (not fails, fails)


@pytest.mark.parametrize("too_late", [False, True])
def test_escape_during_a_save_tells_what_happened(user, saved, monkeypatch, too_late):
    step, cancelled = "_sweep" if too_late else "_copy_permissions", []
    reached, pressed = threading.Event(), threading.Event()
    monkeypatch.setattr(atomic, step, lambda *_: (reached.set(), pressed.wait()))
    user.session.filing.cancelled.connect(lambda: cancelled.append(True))
    user.session.change_reporting(title="New")
    user.window.autosave._timer.stop()
    user.window.saver.save()
    wait_until(reached.is_set)
    user.window.cancel()
    pressed.set()
    user.settle()
    assert title_in(saved) == ("New" if too_late else "")
    assert user.session.unsaved == bool(cancelled) == (not too_late)


def test_recovering_still_offers_the_file_that_was_asked_for(user, saved, other_table):
    leave_as_a_crash_would(user.session.study)
    second = Driver(open_window(other_table, "en"))
    with second.answering(second.button("Recover")):
        wait_until(lambda: second.session.run)
    second.settle()
    with second.answering(second.give_up):
        second.click("Open “other.csv”")
    assert second.session.source == other_table
    second.close()
    pause()


def test_crash_recovery_shows_that_it_is_off_and_tries_again(user, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(autosave, "_RETRY_MILLISECONDS", 50)
    monkeypatch.setattr(autosave, "_QUIET_MILLISECONDS", 0)
    status = user.window.findChild(RecoveryStatus)
    assert not status.isVisible()
    with monkeypatch.context() as passing:
        passing.setattr(os, "fsync", full_disk)
        user.session.change_reporting(title="Unsaved")
        wait_until(status.isVisible)
    wait_until(lambda: not status.isVisible())
    assert title_in(next(tmp_path.glob("home/recovery/*/*.clindesk"))) == "Unsaved"
