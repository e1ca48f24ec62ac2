"""Cancelling, failures, changed settings, saving and recovery."""

from dataclasses import replace

import psutil

from clindesk.engine import run as running
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.ui.errors import log_path
from clindesk.ui.jobs import Request
from clindesk.ui.shell.window import Window
from tests.engine import stand_ins
from tests.engine.making import patients
from tests.ui.driver import Driver, wait_until


def start_endless_run(user, monkeypatch):
    monkeypatch.setattr(running, "evaluate_fit", stand_ins.wait_for_ever)
    user.session.change_plan(classifiers=(ClassifierSpec("svm-rbf"),))
    user.settle()
    user.click("Run", wait=False)
    wait_until(lambda: any(worker.task for worker in user.session.computing.pool._workers))


def test_cancelling_in_mid_fit_keeps_the_earlier_results(compared, monkeypatch):
    earlier = compared.session.run
    start_endless_run(compared, monkeypatch)
    assert "cancel" in compared.find("Run").toolTip()
    compared.click("Cancel")
    assert compared.session.run is earlier
    assert "other settings" in compared.texts()
    assert compared.find("Run").isEnabled()


def test_a_worker_that_cancelling_ends_is_replaced(compared, monkeypatch):
    pool = compared.session.computing.pool
    pool.chosen_size = 1
    start_endless_run(compared, monkeypatch)
    earlier = pool.process_ids()
    compared.click("Cancel")
    (worker,) = pool.process_ids()
    assert worker not in earlier


def test_closing_in_mid_fit_leaves_no_process(compared, monkeypatch):
    start_endless_run(compared, monkeypatch)
    workers = compared.session.computing.pool.process_ids()
    compared.close()
    assert workers
    assert not any(map(psutil.pid_exists, workers))


def test_a_workers_death_is_told_and_loses_nothing_else(user, table_file, monkeypatch):
    monkeypatch.setattr(running, "evaluate_fit", stand_ins.tree_dies)
    user.open(table_file)
    user.session.change_plan(classifiers=(ClassifierSpec("logistic"), ClassifierSpec("tree")))
    plan = user.session.plan
    user.click("Run")
    assert "Decision tree has no result" in user.texts()
    assert list(user.session.run.result.evaluations) == ["logistic"]
    assert user.session.plan is plan


def test_folds_changed_during_a_run_do_not_reach_its_report(user, table_file, tmp_path):
    user.open(table_file)
    session = user.session
    session.change_plan(
        classifiers=(ClassifierSpec("logistic"), ClassifierSpec("tree")),
        validation=replace(session.plan.validation, scheme=StratifiedKFold(5)),
    )
    sizes = []
    session.run_changed.connect(lambda: sizes.append(len(session.displayed.result.evaluations)))
    user.click("Run", wait=False)
    session.change_plan(validation=replace(session.plan.validation, scheme=StratifiedKFold(10)))
    user.settle()
    assert (sizes[0], sizes[-1]) == (1, 2)
    assert session.stale
    text = " ".join(user.export_pdf(tmp_path / "report.pdf"))
    assert "5-fold" in text
    assert "10-fold" not in text


def test_a_study_reopens_without_its_table_and_reproduces(compared, table_file, tmp_path):
    compared.go("validation")
    compared.type("Seed", "5")
    compared.click("Run")
    before = compared.export_pdf(tmp_path / "before.pdf")
    assert "2 runs" in " ".join(before)
    with compared.answering(compared.button("Save"), compared.file(tmp_path / "work.clindesk")):
        compared.menu("Close study")
    assert compared.session.study is None
    table_file.unlink()

    compared.click("work.clindesk")
    assert not compared.session.stale
    assert not compared.session.unsaved
    assert compared.export_pdf(tmp_path / "after.pdf") == before
    compared.menu("Compare or repeat runs")
    compared.click("Run again")
    assert "was reproduced" in compared.window.banner.text
    compared.choose("Run on show", "Run 1")
    assert compared.session.run.result.plan.validation.seed == 0


def test_closing_with_unsaved_work_can_be_called_off(compared):
    with compared.answering(compared.button("Cancel")):
        compared.window.close()
    assert compared.window.isVisible()


def test_work_is_offered_back_after_a_crash(compared, tmp_path):
    folder, crashed = tmp_path / "home" / "recovery", compared.window.autosave
    wait_until(lambda: not crashed._timer.isActive() and not crashed.runner.busy)
    crashed._recovery._own[1].close()  # the lock goes with a process that dies
    crashed._recovery._own = None

    second = Driver(Window())
    second.window.show()
    with second.answering(second.button("Recover")):
        assert second.window.autosave.offer_recovery(None, second.window.opener)
    second.settle()
    assert second.session.plan == compared.session.plan
    assert list(second.session.run.result.evaluations) == ["logistic", "tree"]
    second.close()
    second.window.deleteLater()
    assert not list(folder.iterdir())


def test_an_unexpected_error_is_logged_without_its_words(compared):
    def work(job):
        raise KeyError("Maria Rossi")

    compared.session.filing.start(Request("", work, print))
    compared.settle()
    assert "Something went wrong" in compared.window.banner.text
    log = log_path().read_text()
    log_path().unlink()
    assert "KeyError" in log
    assert "Rossi" not in log


def test_a_subgroup_chosen_on_the_page_of_another_run_does_not_break_this_one(compared, table_file):
    session = compared.session
    patients().drop(columns="noise").to_csv(table_file, index=False)
    with compared.answering(compared.button("Reload it"), compared.confirm):
        compared.menu("Update the table…")
    compared.click("Run")
    compared.choose("Run on show", "Run 1")
    compared.go("subgroups")
    compared.choose("Run on show", "Run 2", wait=False)
    compared.choose("Split by", "noise", wait=False)  # the page has not been drawn again yet
    assert not session.run.result.table.find("noise")
    assert session.run.reporting.subgroups == ()
    compared.settle()
    assert compared.panel.is_complete()
