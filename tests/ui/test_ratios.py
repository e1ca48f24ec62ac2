import threading
from dataclasses import replace

from clindesk.engine.results import ratios
from clindesk.report.blocks import Grid
from clindesk.report.figures.shapes import Plot
from clindesk.ui.jobs import Request
from tests.ui.driver import wait_until
from tests.ui.test_paper import shown


def held_up(runner):
    """Keeps the runner busy until the event is set."""
    release = threading.Event()
    runner.start(Request("", lambda job: release.wait(60), lambda _: None))
    return release


def test_a_page_that_is_not_ready_shows_nothing_of_the_last_one(compared):
    user = compared
    user.go("patients")
    release = held_up(user.session.drawing)
    user.window.show_page("measures")
    panel = user.panel
    states = (
        panel.waiting.isVisible(),
        panel.view.isVisible(),
        panel._controls["patients"].isVisible(),
    )
    release.set()
    assert states == (True, False, False)
    user.settle()
    assert panel.view.isVisible() and not panel.waiting.isVisible()


def test_ratios_can_be_cancelled_and_are_never_fitted_in_the_windows_process(
    compared, monkeypatch, tmp_path
):
    user, here = compared, []
    monkeypatch.setattr(ratios, "ratio_table", lambda *given: here.append(given))
    user.session.change_reporting(ratios=True, references={"ward": "north"})
    assert "Adjusted OR" in " ".join(user.export_pdf(tmp_path / "report.pdf"))

    user.session.change_reporting(references={"ward": "east"}, ratio_of="age", ratio_by=("ward",))
    release = held_up(user.session.estimating)
    user.window.show_page("ratios")
    wait_until(lambda: user.panel.waiting._asked)
    user.click("Cancel", user.window.statuses[-1], wait=False)
    release.set()
    user.settle()
    assert not user.panel.view.isVisible()
    user.click("Work out the ratios")
    assert user.panel.view.isVisible() and shown(user, Grid) and not here


def test_a_new_interaction_puts_its_test_in_the_report_once(compared):
    user, session = compared, compared.session
    assert not session.displayed.reporting.ratios
    session.change_plan(roles=replace(session.plan.roles, interactions=(("age", "ward"),)))
    user.click("Run")
    assert session.displayed.reporting.ratios
    session.change_reporting(ratios=False)
    session.change_plan(validation=replace(session.plan.validation, seed=7))
    user.click("Run")
    assert len(session.study.runs) == 3 and not session.displayed.reporting.ratios


def test_subgroups_coefficients_and_an_interaction_are_chosen_by_pointing(compared):
    user = compared
    user.go("ratios")
    user.click("Subgroups, interactions and more")
    user.choose("Forest plot of", "age")
    user.choose("by subgroups of", "ward")
    forest = shown(user, Plot)[0]
    assert len(forest.y.names) == 5  # the column, its three levels, and all patients
    user.click("β and its standard error")
    assert "β (SE)" in shown(user, Grid)[0].header
    user.click("Clear")
    user.choose("may depend on", "ward")
    assert user.session.plan.roles.interactions == (("age", "ward"),)
    user.click("Run")
    user.go("ratios")
    assert shown(user, Plot)[0].y.names == forest.y.names[:-1]
    user.click("Remove the last")
    assert user.session.plan.roles.interactions == ()
