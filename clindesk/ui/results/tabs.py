"""The tabs of the results pages: what each shows, and the controls above it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from clindesk.engine.fitting.model import Model
from clindesk.engine.models.trees.tree import DecisionTree
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.spec.plan import SELECTION
from clindesk.report.bedside.sections import bedside_sections
from clindesk.report.blocks import Block, Caution, Heading, Paragraph, Section
from clindesk.report.sections.choice import search_section, selection_section
from clindesk.report.sections.comparison.confusion import confusion_section
from clindesk.report.sections.comparison.curves import curves_section
from clindesk.report.sections.comparison.measures import (
    comparisons_section,
    measures_section,
    training_section,
)
from clindesk.report.sections.findings import unreliable
from clindesk.report.sections.gains.added import added_section
from clindesk.report.sections.gains.runs import two_runs_section
from clindesk.report.sections.learning import folds_section, overfitting_section
from clindesk.report.sections.model.effects import inside_section
from clindesk.report.sections.model.terms import has_terms_to_show, kept_section, shapes_section
from clindesk.report.sections.model.tree import tree_section
from clindesk.report.sections.patients import patients_section
from clindesk.report.sections.permutation import chance_section
from clindesk.report.sections.prognosis.follow_up import follow_up_section
from clindesk.report.sections.prognosis.risk_groups import risk_groups_section
from clindesk.report.sections.ratios import ratios_section
from clindesk.report.sections.runs import runs_section
from clindesk.report.sections.subgroups import subgroups_section
from clindesk.report.sections.summary import summary_section
from clindesk.report.sections.transportability.centres import centres_section
from clindesk.report.sections.transportability.drift import drift_section
from clindesk.report.sections.usefulness import (
    calibration_section,
    decision_section,
    threshold_section,
)
from clindesk.study.study import Run
from clindesk.text import mark, tr
from clindesk.ui.results import requests
from clindesk.ui.results.controls import Controls
from clindesk.ui.results.paper_controls import (
    AddedControls,
    BedsideControls,
    PatientsControls,
    RatioControls,
)
from clindesk.ui.results.reporting_controls import SubgroupControls, ThresholdControls
from clindesk.ui.results.runs import RunControls
from clindesk.ui.session import Session


@dataclass(frozen=True)
class View:
    assessment: Assessment
    key: str  # the competitor in view
    runs: Sequence[Run]


@dataclass(frozen=True)
class Tab:
    key: str
    title: str
    help: str
    blocks: Callable[[View], Sequence[Block]]  # called on a thread
    controls: Callable[[Session], Controls] | None = None
    about: tuple[str, ...] = ()  # if it is about one competitor: "classifier", "score", SELECTION
    applies: Callable[[Session], bool] = lambda session: True
    suits: Callable[[Model], bool] = lambda model: True  # the classifiers that it can be about

    def shown(self, view: View) -> Sequence[Block]:
        """Its blocks, under a caution if the run has a flaw and they do not say so themselves."""
        blocks = self.blocks(view)
        if self.key in ("summary", "runs") or not view.assessment.result.is_compared:
            return blocks
        return [*(one for one in unreliable(view.assessment) if one not in blocks), *blocks]


def _joined(*sections: Section) -> list[Block]:
    blocks: list[Block] = []
    for section in sections:
        if blocks and section.blocks:
            blocks.append(Heading(section.title))
        blocks += section.blocks
    return blocks


def _or_else(section: Section, invitation: str) -> Sequence[Block]:
    return section.blocks or [Paragraph(invitation)]


def _confusion(v: View) -> list[Block]:
    hint = Paragraph(tr("Click a cell to list its rows."), small=True)
    return [hint, *confusion_section(v.assessment).blocks]


def _subgroups_and_centres(v: View) -> list[Block]:
    """Subgroups come first, under the controls that choose them."""
    elsewhere = (drift_section(v.assessment), centres_section(v.assessment))
    if v.assessment.reporting.subgroups:
        return _joined(subgroups_section(v.assessment), *elsewhere)
    return _joined(*elsewhere) or _subgroups_to_try(v)


def _subgroups_to_try(v: View) -> list[Block]:
    """By the predictor with the fewest values, so that the page does not open empty."""
    result = v.assessment.result
    values = [len(np.unique(column[~np.isnan(column)])) for column in result.dataset.x.T]
    name = result.dataset.predictors[int(np.argmin([n if n > 1 else np.inf for n in values]))].name
    example = Assessment(result, replace(v.assessment.reporting, subgroups=(name,)))
    note = tr(
        "An example, split by “{column}”. Only the columns that you choose enter the report.",
        column=name,
    )
    return [Caution(note, "note"), *subgroups_section(example).blocks]


def _bedside(v: View) -> list[Block]:
    unfit = tr(
        "No equation, nomogram or calculator is given, because this model is not fit for use. The "
        "summary says why."
    )
    return _joined(*bedside_sections(v.assessment, v.key)) or [Paragraph(unfit)]


def _has_tree(session: Session) -> bool:
    return bool(session.displayed and DecisionTree.key in session.displayed.result.evaluations)


def _has_choice(session: Session) -> bool:
    result = session.displayed and session.displayed.result
    return bool(result and len(result.competitors) > 1)


def _has_search(session: Session) -> bool:
    evaluations = session.displayed.result.evaluations.values() if session.displayed else ()
    return any(len(each.candidates) > 1 for each in evaluations)


def _has_equation(model: Model) -> bool:
    return model.classifier.traits.has_equation


def _has_model(suits: Callable[[Model], bool], session: Session) -> bool:
    evaluations = session.displayed.result.evaluations.values() if session.displayed else ()
    return any(suits(each.final) for each in evaluations)


def _has_times(session: Session) -> bool:
    return bool(session.displayed and session.displayed.result.target.timing)


_ANY = ("classifier", "score")

TABS = (
    Tab(
        "summary",
        mark("Summary"),
        mark(
            "Every figure comes from patients whom the model had not seen. The AUC says how well "
            "a classifier tells the classes apart: 0.5 is a coin toss and 1 is perfect. The 95% "
            "interval is the range in which the true figure probably lies."
        ),
        lambda v: summary_section(v.assessment).blocks,
    ),
    Tab(
        "patients",
        mark("Patients"),
        mark(
            "Who was analysed, and what they were like: a paper's flow diagram and Table 1. A "
            "standardised mean difference (SMD) beyond 0.1 is worth noting, however many patients "
            "there are."
        ),
        lambda v: patients_section(v.assessment, whole=True).blocks,
        PatientsControls,
    ),
    Tab(
        "follow_up",
        mark("Follow-up"),
        mark(
            "A patient who was last seen without the event is censored: nobody knows what came "
            "next. The curve counts each patient for as long as they were followed, and is least "
            "sure where few are still at risk."
        ),
        lambda v: follow_up_section(v.assessment.result.dataset).blocks,
        applies=_has_times,
    ),
    Tab(
        "measures",
        mark("Measures"),
        mark(
            "Each measure with its 95% interval, and how the scores vary from fold to fold. "
            "Click a measure's name for its meaning."
        ),
        lambda v: measures_section(v.assessment).blocks,
    ),
    Tab(
        "confusion",
        mark("Confusion matrices"),
        mark(
            "Each line is a true class and each column a predicted one. The diagonal is right; "
            "the other cells are missed cases (type II errors) and false alarms (type I errors)."
        ),
        _confusion,
    ),
    Tab(
        "curves",
        mark("ROC curves"),
        mark(
            "Each point of a curve is one threshold. The ROC curve sets cases found against false "
            "alarms, and its area is the AUC. The precision–recall curve suits rare outcomes."
        ),
        lambda v: curves_section(v.assessment).blocks,
    ),
    Tab(
        "tree",
        mark("Decision tree"),
        mark(
            "The tree fitted to all the patients. Start at the top and answer each question. "
            "Impurity is 0 where a node holds one class only, and highest for an even mix."
        ),
        lambda v: tree_section(v.assessment).blocks,
        requests.TreeControls,
        applies=_has_tree,
    ),
    Tab(
        "choice",
        mark("Differences"),
        mark(
            "Classifiers are compared on the same patients and folds. Picking the best of several "
            "flatters it, so nested validation repeats the choice inside each training set and "
            "tests it on patients that played no part in it."
        ),
        lambda v: _joined(comparisons_section(v.assessment), selection_section(v.assessment)),
        applies=_has_choice,
    ),
    Tab(
        "search",
        mark("Searches"),
        mark(
            "A search tries several settings inside each training set, and keeps the best. The "
            "score to quote comes from patients that the search never saw."
        ),
        lambda v: _or_else(
            search_section(v.assessment, v.key), tr("This classifier had no settings to search.")
        ),
        about=("classifier",),
        applies=_has_search,
    ),
    Tab(
        "usefulness",
        mark("Threshold and net benefit"),
        mark(
            "A patient whose risk reaches the threshold is flagged. Lowering it finds more cases "
            "and raises more false alarms. The decision curve weighs the two, against treating "
            "everyone and treating no one."
        ),
        lambda v: _joined(threshold_section(v.assessment), decision_section(v.assessment)),
        ThresholdControls,
        _ANY,
    ),
    Tab(
        "calibration",
        mark("Calibration"),
        mark(
            "Calibration: among patients given a risk of 30%, about 30% should have the outcome. "
            "A model can rank patients well and still give wrong risks."
        ),
        lambda v: calibration_section(v.assessment).blocks,
        about=_ANY,
    ),
    Tab(
        "risk_groups",
        mark("Risk groups"),
        mark(
            "The patients are split by their predicted risk, and each group's curve shows what "
            "then happened. The groups describe the model; they are not thresholds for treatment."
        ),
        lambda v: risk_groups_section(v.assessment).blocks,
        about=_ANY,
        applies=_has_times,
    ),
    Tab(
        "subgroups",
        mark("Subgroups and centres"),
        mark(
            "The same predictions, split by sex, centre, age or any other column. Small groups "
            "have wide intervals: each difference is judged by its own interval."
        ),
        _subgroups_and_centres,
        SubgroupControls,
        _ANY,
    ),
    Tab(
        "chance",
        mark("Permutation test"),
        mark(
            "The permutation test shuffles the outcomes, so that the predictors cannot tell "
            "them, and repeats the whole analysis. If shuffled tables often score as well as "
            "yours, the result may be luck."
        ),
        lambda v: _or_else(
            chance_section(v.assessment, v.key),
            tr(
                "Run the test to see how often shuffled outcomes would score as well as the real "
                "ones."
            ),
        ),
        requests.ChanceControls,
        ("classifier", SELECTION),
    ),
    Tab(
        "overfitting",
        mark("Overfitting"),
        mark(
            "A model overfits when it learns the quirks of its training patients. The validation "
            "curve shows this as the model grows more complex; the learning curve shows whether "
            "more patients would help."
        ),
        lambda v: [
            *overfitting_section(v.assessment, v.key).blocks,
            *training_section(v.assessment).blocks,
            *folds_section(v.assessment, v.key).blocks,
        ],
        requests.FitControls,
        ("classifier",),
    ),
    Tab(
        "model",
        mark("Ratios"),
        mark(
            "A crude ratio looks at one predictor alone; an adjusted one compares patients who are "
            "alike in all the others."
        ),
        lambda v: ratios_section(v.assessment).blocks,
        RatioControls,
    ),
    Tab(
        "added",
        mark("Added value"),
        mark(
            "The same model is fitted with and without the new predictors, and both are tested on "
            "the same patients. A real effect may still change the predictions very little."
        ),
        lambda v: _or_else(
            added_section(v.assessment),
            tr("Mark one or more predictors as new, to see what they add to the rest."),
        ),
        AddedControls,
        ("classifier",),
    ),
    Tab(
        "inside",
        mark("Importance"),
        mark(
            "A predictor is important if the score drops when its values are shuffled. Predictors "
            "that resemble each other share their importance, and none of this shows a cause."
        ),
        lambda v: _or_else(
            inside_section(v.assessment, v.key),
            tr("Measure the importance to see which predictors this classifier relies on."),
        ),
        requests.InsideControls,
        ("classifier",),
    ),
    Tab(
        "terms",
        mark("Splines and lasso"),
        mark(
            "A spline lets a measurement's effect bend, where a plain regression draws a straight "
            "line. The lasso shrinks the weakest predictors until they drop out."
        ),
        lambda v: _joined(kept_section(v.assessment, v.key), shapes_section(v.assessment, v.key)),
        about=("classifier",),
        applies=partial(_has_model, has_terms_to_show),
        suits=has_terms_to_show,
    ),
    Tab(
        "bedside",
        mark("Equation and nomogram"),
        mark(
            "A regression's risk can be worked out without ClinDesk: from its equation, from a "
            "nomogram on paper, or in a calculator workbook."
        ),
        _bedside,
        BedsideControls,
        ("classifier",),
        partial(_has_model, _has_equation),
        _has_equation,
    ),
    Tab(
        "runs",
        mark("Runs"),
        mark("A study keeps every run. The pages and the report show the one chosen here."),
        lambda v: _joined(runs_section(v.runs), two_runs_section(v.assessment, v.runs)),
        RunControls,
        applies=lambda session: session.run is not None,
    ),
)
