from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.resampling.later import LaterPatients
from clindesk.engine.spec.plan import ClassifierSpec
from tests.engine.multicentre import hospitals


def test_the_centre_and_the_date_are_proposed_and_validated_by(user, tmp_path):
    frame = hospitals()
    frame.insert(1, "year", frame.pop("admitted").str[:4])
    frame.to_csv(tmp_path / "wards.csv", index=False)
    user.open(tmp_path / "wards.csv")
    session = user.session
    session.change_plan(classifiers=(ClassifierSpec("logistic"),))
    assert (session.plan.roles.centre, session.plan.roles.group) == ("hospital", None)
    assert session.plan.roles.predictors == ("year", "age", "marker", "sex")

    user.go("validation")
    user.click("Later patients")
    assert session.plan.validation.scheme == LaterPatients("2020")
    assert session.plan.roles.predictors == ("age", "marker", "sex")
    user.type("Test from", "2019")
    user.click("Run")
    assert len(session.run.result.splits.tested) == (frame.year >= "2019").sum()

    user.go("validation")
    user.panel.schemes["centre"].click()
    user.click("Run")
    plan = session.run.result.plan
    assert (plan.validation.scheme, plan.roles.date) == (LeaveOneCentreOut(), None)
    assert session.run.result.splits.count == 6
