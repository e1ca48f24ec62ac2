"""Time to event, through the window."""

from dataclasses import replace

import pandas as pd
from pytest import approx

from clindesk.engine.applying.applied import ValidationEstimates
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.report.figures.shapes import Plot
from clindesk.study.study import shared_model
from tests.engine.making import followed
from tests.engine.survival.clinic import dated


def opened(user, tmp_path, frame):
    frame.to_csv(tmp_path / "clinic.csv", index=False)
    user.open(tmp_path / "clinic.csv")


def curve(view):
    return next(each.block for each in view.views() if isinstance(each.block, Plot))


def alarms(user):
    return {f.code for f in user.session.preview.findings if f.severity != "note"}


def run_cox(user):
    plan = user.session.plan
    validation = replace(plan.validation, scheme=StratifiedKFold(3, repeats=1))
    user.session.change_plan(classifiers=plan.classifiers[:1], validation=validation)
    user.click("Run")


def test_the_example_is_proposed_whole_and_its_horizon_can_be_changed(user):
    user.click("Colon surgery (synthetic)")
    roles = user.session.plan.roles
    assert (roles.positive, roles.timing.competing) == ("relapse", ("death",))
    assert (roles.time, roles.timing.horizon) == ("follow_up_months", 60)
    user.click("Detect “relapse”")
    assert not alarms(user)
    times = user.session.study.table.column(roles.time).values
    [counts] = curve(user.panel.tabs.follow_up).counts
    assert counts.values == tuple((times >= 12 * years).sum() for years in counts.at)

    user.type("Predict the risk by", "18")
    assert user.session.preview.problem
    user.click("Use the proposed horizon")
    assert user.session.plan.roles.timing == roles.timing
    user.type("Predict the risk by", "18")
    user.choose("Unit of the horizon", "months")
    assert user.session.plan.roles.timing.horizon == 18
    user.click("death")
    assert "status-censored" in alarms(user)

    user.choose("Follow-up time", "None")
    assert "follow-up-time" in alarms(user)
    assert user.session.plan.roles.predictors == roles.predictors
    user.click("Use the follow-up times")
    assert user.session.plan.roles == roles.detecting("relapse")
    run_cox(user)
    user.go("risk_groups")
    assert sum(line.values[0] for line in curve(user.panel.view).counts) == len(times)


def test_two_dates_become_the_follow_up_in_two_actions(user, tmp_path):
    frame = followed()
    days = (365.25 * frame.pop("follow_up_years")).round()
    start = pd.Timestamp("2005-01-01") + pd.to_timedelta(frame.index * 3, "D")
    end = start + pd.to_timedelta(days, "D")
    opened(user, tmp_path, frame.assign(birth="1950-03-14", surgery=start, last_contact=end))
    assert "follow-up-time" in alarms(user)
    before = user.actions
    with user.answering(user.confirm):
        user.click("Use the follow-up times")
    assert user.actions - before == 2
    assert user.session.preview.fitter.target.follow_up.time == approx(days)
    assert "follow-up-time" not in alarms(user)
    user.session.undo()
    assert (user.session.plan.roles.timing, user.session.study.recipe.steps) == (None, ())


def test_a_clinics_dates_are_proposed_and_death_can_be_part_of_the_event(user, tmp_path):
    frame, days, ends = dated()
    opened(user, tmp_path, frame)
    user.click("Time to “Relapse date”; death competes")
    fitter = user.session.preview.fitter
    assert (fitter.target.follow_up.time, fitter.target.follow_up.status) == (
        approx(days),
        approx(ends),
    )
    assert fitter.plan.roles.predictors == ("marker", "stage", "noise")
    assert not alarms(user)
    user.choose("Curves by", "stage")
    sizes = [line.values[0] for line in curve(user.panel.tabs.follow_up).counts]
    assert sizes == frame.stage.value_counts().sort_index().tolist()

    def with_death(dialog):
        user.choose("Death", "Is part of the event", dialog, wait=False)
        user.confirm(dialog)

    with user.answering(with_death):
        user.choose("Follow-up time", "From dates…")
    assert user.session.preview.fitter.target.follow_up.status == approx(ends.clip(max=1))
    assert len(user.session.study.recipe.steps) == 2
    run_cox(user)
    user.go("follow_up")
    user.choose("Curves by", "marker")
    assert user.session.run.reporting.curves_by == ("marker", "stage")


def test_rotterdams_model_is_validated_on_gbsg_and_reported(user, real_tables, tmp_path):
    user.open(real_tables / "clinical" / "breast_rotterdam.csv")
    assert user.session.plan.roles.timing.horizon == 1826.25
    run_cox(user)
    user.go("use")
    user.panel.tabs.setCurrentWidget(user.panel.table)
    with user.answering(user.file(real_tables / "clinical" / "breast_gbsg.csv")):
        user.click("Open a table…")
    [applied] = user.session.run.external
    assert "serious" not in {finding.severity for finding in applied.findings}
    validated = ValidationEstimates(shared_model(user.session.run, "cox"), applied)
    assert validated.predictions.follow_up.is_case.sum() == 285
    assert 0.62 < validated.estimates["c_index"].value < 0.72
    assert any("breast_gbsg.csv" in page for page in user.export_pdf(tmp_path / "report.pdf"))
