"""The page before a run: what it mends and asks, and that nothing runs until it is answered."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QCheckBox, QComboBox

from clindesk.cli.arguments import parse
from clindesk.cli.plans import plan_from
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.run import set_up
from clindesk.study.planning import with_event, with_timing
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import read_sheet
from clindesk.ui.notices import Message
from tests.traps import followed, traps, ward


def set_up_as(user, path, frame, options=None):
    """Opens the frame, and chooses by hand what the options say."""
    options, session = options or {}, user.session
    frame.to_csv(path, index=False)
    with user.answering(user.file(path), *[user.give_up] * session.unsaved):
        user.menu("Open…")
    table, plan = session.study.table, session.plan
    if "positive" in options:
        plan = with_event(table, plan, options["positive"])
    if "horizon" in options:
        plan = with_timing(table, plan, replace(plan.roles.timing, horizon=options["horizon"]))
    if "score" in options:
        scores = (ExistingScore(options["score"]),)
        plan = replace(plan, roles=replace(plan.roles, existing_scores=scores))
    validation = replace(plan.validation, scheme=StratifiedKFold(3, repeats=1))
    session.set_plan(replace(plan, classifiers=plan.classifiers[:1], validation=validation))
    user.settle()
    return session


def what_is_fitted(fitter):
    dataset, target = fitter.dataset, fitter.dataset.target
    sizes = len(dataset), dataset.patient_count, dataset.features, target.prevalence
    low = [score.low_is_risk for score in fitter.plan.roles.existing_scores]
    numbers = [at for at, each in enumerate(dataset.predictors) if not each.levels]
    return [*sizes, fitter.plan.threshold, *low, *np.nanmean(dataset.x[:, numbers], axis=0)]


def test_every_trap_leaves_the_set_up_of_its_sound_table(user, tmp_path):
    for name, trap in traps().items():
        session = set_up_as(user, tmp_path / f"{name}.csv", trap.frame, trap.options)

        def answer(page, trap=trap, session=session):
            asked = [question.code for question in session.preview.questions]
            assert asked == [trap.code] * bool(trap.answer)
            if trap.answer:
                assert not page.run_button.isEnabled()
                user.click(trap.answer, page)
            else:
                assert trap.code in [mend.code for mend in session.plan.mended]
            assert page.run_button.isEnabled()
            page.reject()

        user.review(answer)
        trap.sound.to_csv(tmp_path / "sound.csv", index=False)
        table = build_table(read_sheet(tmp_path / "sound.csv"))
        given = (trap.options | trap.sound_options).items()
        words = [str(word) for k, v in given if v is not None for word in (f"--{k}", v)]
        plan = plan_from(parse(["compare", "-", "--outcome", "outcome", *words]), table)
        right = what_is_fitted(set_up(table, plan))
        assert what_is_fitted(session.preview.fitter) == pytest.approx(right, rel=1e-3), name


def test_the_page_is_worked_once_and_its_answers_reach_the_report(user, tmp_path):
    frame = ward()[0]()
    at, is_case = np.arange(len(frame)), frame["outcome"] == "yes"
    frame.insert(0, "biopsy", np.where(is_case ^ (at % 15 == 0), "positive", "negative"))
    frame["age"] = frame["age"].mask(at % 20 == 0, 999)
    session = set_up_as(user, tmp_path / "ward.csv", frame)
    session.start_run()
    assert not session.computing.busy

    def work(page):
        controls = [*page.findChildren(QCheckBox), *page.findChildren(QComboBox), page.run_button]
        places = [each.mapTo(page, each.rect().topLeft()) for each in controls]
        boxes = [box.accessibleName() for box in page.findChildren(QCheckBox)]
        assert [name.split()[0] for name in boxes] == ["biopsy", "glucose", "age"]
        user.click(boxes[1], page)
        user.click("It is known beforehand", page)
        user.click("Ask again", page)
        assert not page.run_button.isEnabled()
        user.click("It is known beforehand", page)
        user.click("Undo the mend", page)
        user.choose("Was everyone followed for the same time?", "Yes", page)
        assert [each.mapTo(page, each.rect().topLeft()) for each in controls] == places
        user.confirm(page)

    user.review(work)
    result = session.run.result
    assert result.plan.roles.predictors == ("biopsy", "age")
    assert (result.plan.mended, np.nanmax(result.table.column("age").values)) == ((), 999)
    assert session.run.reporting.answers.same_follow_up is True
    text = " ".join(user.export_pdf(tmp_path / "report.pdf"))
    assert "the user answered: “It is known beforehand”" in text
    assert "Do not rely" not in text
    assert not session.state.needs_review


def test_a_censoring_flag_is_not_taken_for_the_event(user, tmp_path):
    frame = followed()
    frame["CNSR"] = (frame.pop("outcome") != 1) * 1
    session = set_up_as(user, tmp_path / "t.csv", frame)

    def answer(page):
        assert not page.run_button.isEnabled()
        user.click("Detect “0”", page)
        user.confirm(page)

    user.review(answer)
    assert session.run.result.dataset.target.detected == "0"


def test_like_questions_are_one_message_with_one_answer(user, tmp_path):
    frame, random = ward()[0](), np.random.default_rng(0)
    for name in ("copd", "stroke", "dialysis", "asthma"):
        frame.insert(0, name, np.where(random.random(len(frame)) < 0.3, "x", None))
    session = set_up_as(user, tmp_path / "ward.csv", frame)

    def answer(page):
        user.click("Empty means no (all)", page)
        assert page.run_button.isEnabled()
        page.reject()

    user.review(answer)
    assert not np.isnan(session.preview.fitter.dataset.x).any()


def test_a_mend_of_the_outcome_leaves_with_the_outcome(user, tmp_path):
    frame = ward()[0]()
    frame.insert(0, "sepsis", np.where(np.arange(len(frame)) % 3, "no", "yes"))
    frame.loc[:40, "outcome"] = "unknown"
    session = set_up_as(user, tmp_path / "ward.csv", frame)
    assert session.study.table.column("outcome").missing == 41
    user.choose("Outcome", "sepsis")
    assert (session.study.table.column("outcome").missing, session.plan.mended) == (0, ())


def test_an_answer_keeps_its_place_and_can_be_undone(user, tmp_path):
    frame = ward()[0]()
    at = np.arange(len(frame))
    frame["glucose"] = frame["glucose"].mask(at % 5 < 2, (frame["glucose"] / 18).round(1))
    frame["age"] = frame["age"].mask(at % 9 == 0, 555)
    frame.insert(0, "copd", np.where(at % 4, None, "x"))
    session = set_up_as(user, tmp_path / "ward.csv", frame)

    def answer(page):
        def places():
            user.settle()
            return [each.geometry() for each in page.findChildren(Message) if each.isVisible()][:3]

        def first_tick():
            return next(box.text() for box in page.findChildren(QCheckBox) if box.isVisible())

        before, unconverted = places(), first_tick()
        user.click("Count as missing", page)
        user.click("Multiply them by 18.016", page)
        assert places() == before
        assert first_tick().startswith("glucose")
        for open_questions in (2, 3):
            user.click("Ask again", page)
            assert len(session.preview.questions) == open_questions
        assert (places(), first_tick(), session.study.recipe.steps) == (before, unconverted, ())
        page.reject()

    user.review(answer)


def test_no_message_moves_a_control_of_the_results(compared):
    user = compared
    for page in ("summary", "ratios"):
        user.go(page)
        controls = [user.panel.view, *user.panel.findChildren(QComboBox)]
        places = [each.mapTo(user.window, each.rect().topLeft()) for each in controls]
        user.session.change_plan(classifiers=user.session.plan.classifiers[:1])
        user.panel.findings.show_findings([])
        user.settle()
        assert user.panel.stale.isVisible()
        assert [each.mapTo(user.window, each.rect().topLeft()) for each in controls] == places
        user.menu("Undo")
