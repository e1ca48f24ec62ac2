"""The tabs of the results pages, and the controls above each. `report/contents.py` fills them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from clindesk.engine.fitting.model import Model
from clindesk.engine.models.trees.tree import DecisionTree
from clindesk.engine.spec.plan import SELECTION
from clindesk.report.blocks import Block, Paragraph
from clindesk.report.document import tab_blocks
from clindesk.report.sections.findings import unreliable
from clindesk.report.sections.model.terms import has_terms_to_show
from clindesk.report.view import View
from clindesk.text import mark, tr
from clindesk.ui.results import requests
from clindesk.ui.results.controls import Controls
from clindesk.ui.results.curve_controls import CurveControls
from clindesk.ui.results.marker_controls import CutoffControls, MarkerControls
from clindesk.ui.results.paper_controls import (
    AddedControls,
    BedsideControls,
)
from clindesk.ui.results.ratio_controls import RatioControls
from clindesk.ui.results.reporting_controls import SubgroupControls, ThresholdControls
from clindesk.ui.results.runs import RunControls
from clindesk.ui.results.short import ShortControls
from clindesk.ui.results.side_by_side import SideBySideControls
from clindesk.ui.results.table_one import PatientsControls
from clindesk.ui.session import Session


@dataclass(frozen=True)
class Tab:
    """One tab of a results page. Its texts are marked for translation."""

    key: str
    title: str
    help: str
    controls: Callable[[Session], Controls] | None = None
    about: tuple[str, ...] = ()  # if it is about one competitor: "classifier", "score", SELECTION
    applies: Callable[[Session], bool] = lambda session: True
    suits: Callable[[Model], bool] = lambda model: True  # the classifiers that it can be about
    hint: str = ""  # stands above its sections
    if_empty: str = ""  # stands in their place

    def shown(self, view: View) -> Sequence[Block]:
        """Its blocks, under a caution if the run has a flaw and they do not say so themselves."""
        blocks = tab_blocks(view, self.key) or [Paragraph(tr(self.if_empty))]
        if self.hint:
            blocks.insert(0, Paragraph(tr(self.hint), small=True))
        if self.key in ("summary", "runs") or not view.result.is_compared:
            return blocks
        return [*(one for one in unreliable(view.assessment) if one not in blocks), *blocks]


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


def _is_short(model: Model) -> bool:
    return model.classifier.traits.shortens


def _has_model(suits: Callable[[Model], bool], session: Session) -> bool:
    evaluations = session.displayed.result.evaluations.values() if session.displayed else ()
    return any(suits(each.final) for each in evaluations)


def _has_horizons(session: Session) -> bool:
    return bool(session.displayed and session.displayed.result.target.also_at)


def _has_times(session: Session) -> bool:
    return bool(session.displayed and session.displayed.result.target.is_timed)


def _has_markers(session: Session) -> bool:
    return bool(session.displayed and session.displayed.result.has_markers)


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
    ),
    Tab(
        "patients",
        mark("Patients"),
        mark(
            "Who was analysed, and what they were like: a paper's flow diagram and Table 1. A "
            "standardised mean difference (SMD) beyond 0.1 is worth noting, however many patients "
            "there are."
        ),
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
        CurveControls,
        applies=_has_times,
    ),
    Tab(
        "measures",
        mark("Measures"),
        mark(
            "Each measure with its 95% interval, and how the scores vary from fold to fold. "
            "Click a measure's name for its meaning."
        ),
    ),
    Tab(
        "markers",
        mark("Tests and markers"),
        mark(
            "Sensitivity is the share of cases that a test finds, and specificity the share of the "
            "others that it clears. A predictive value says how often a positive or a negative "
            "result is right, and depends on how common the outcome is."
        ),
        MarkerControls,
        applies=_has_markers,
    ),
    Tab(
        "cutoffs",
        mark("Cut-offs"),
        mark(
            "A value that reaches the cut-off is positive. Two cut-offs, one to rule out and one "
            "to rule in, leave some patients undecided between them."
        ),
        CutoffControls,
        ("score",),
        _has_markers,
    ),
    Tab(
        "confusion",
        mark("Confusion matrices"),
        mark(
            "Each line is a true class and each column a predicted one. The diagonal is right; "
            "the other cells are missed cases (type II errors) and false alarms (type I errors)."
        ),
        hint=mark("Click a cell to list its rows."),
    ),
    Tab(
        "curves",
        mark("ROC curves"),
        mark(
            "Each point of a curve is one threshold. The ROC curve sets cases found against false "
            "alarms, and its area is the AUC. The precision–recall curve suits rare outcomes."
        ),
    ),
    Tab(
        "tree",
        mark("Decision tree"),
        mark(
            "The tree fitted to all the patients. Start at the top and answer each question. "
            "Impurity is 0 where a node holds one class only, and highest for an even mix."
        ),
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
        applies=_has_choice,
    ),
    Tab(
        "search",
        mark("Searches"),
        mark(
            "A search tries several settings inside each training set, and keeps the best. The "
            "score to quote comes from patients that the search never saw."
        ),
        about=("classifier",),
        applies=_has_search,
        if_empty=mark("This classifier had no settings to search."),
    ),
    Tab(
        "usefulness",
        mark("Threshold and net benefit"),
        mark(
            "A patient whose risk reaches the threshold is flagged. Lowering it finds more cases "
            "and raises more false alarms. The decision curve weighs the two, against treating "
            "everyone and treating no one."
        ),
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
        about=_ANY,
    ),
    Tab(
        "side_by_side",
        mark("Side by side"),
        mark("Tick the models to draw together. Once you have, these plots enter the report."),
        SideBySideControls,
        applies=_has_choice,
    ),
    Tab(
        "horizons",
        mark("Horizons"),
        mark(
            "One Cox regression gives the risk by each horizon, so a patient's risks never fall "
            "with time. Each horizon has its own cases, and so its own AUC and calibration."
        ),
        applies=_has_horizons,
    ),
    Tab(
        "risk_groups",
        mark("Risk groups"),
        mark(
            "The patients are split by their predicted risk, and each group's curve shows what "
            "then happened. The groups describe the model; they are not thresholds for treatment."
        ),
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
        SubgroupControls,
        _ANY,
        if_empty=mark("Choose a column, to see the results in each of its groups."),
    ),
    Tab(
        "chance",
        mark("Permutation test"),
        mark(
            "The permutation test shuffles the outcomes, so that the predictors cannot tell "
            "them, and repeats the whole analysis. If shuffled tables often score as well as "
            "yours, the result may be luck."
        ),
        requests.ChanceControls,
        ("classifier", SELECTION),
        if_empty=mark(
            "Run the test to see how often shuffled outcomes would score as well as the real ones."
        ),
    ),
    Tab(
        "overfitting",
        mark("Overfitting"),
        mark(
            "A model overfits when it learns the quirks of its training patients. The validation "
            "curve shows this as the model grows more complex; the learning curve shows whether "
            "more patients would help."
        ),
        requests.FitControls,
        ("classifier",),
    ),
    Tab(
        "ratios",
        mark("Ratios"),
        mark(
            "A crude ratio looks at one predictor alone; an adjusted one compares patients who are "
            "alike in all the others."
        ),
        RatioControls,
    ),
    Tab(
        "added",
        mark("Added value"),
        mark(
            "The same model is fitted with and without the new predictors, and both are tested on "
            "the same patients. A real effect may still change the predictions very little."
        ),
        AddedControls,
        ("classifier",),
        if_empty=mark("Mark one or more predictors as new, to see what they add to the rest."),
    ),
    Tab(
        "explanation",
        mark("What matters (SHAP)"),
        mark(
            "Shapley values (SHAP) share out the gap between a patient's risk and the average "
            "among the predictors. They describe the model, and do not show a cause."
        ),
        requests.ExplanationControls,
        ("classifier",),
        if_empty=mark("Explain this classifier to see which predictors matter, and which way."),
    ),
    Tab(
        "short",
        mark("Short model"),
        mark(
            "The predictors are chosen again in every fold, so the AUC allows for the choosing. "
            "One that was kept in few folds may owe its place to luck, or to a near-copy."
        ),
        ShortControls,
        ("classifier",),
        partial(_has_model, _is_short),
        _is_short,
        if_empty=mark("This page is ready once the run has finished."),
    ),
    Tab(
        "terms",
        mark("Splines and lasso"),
        mark(
            "A spline lets a measurement's effect bend, where a plain regression draws a straight "
            "line. The lasso shrinks the weakest predictors until they drop out."
        ),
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
        BedsideControls,
        ("classifier",),
        partial(_has_model, _has_equation),
        _has_equation,
        if_empty=mark(
            "No equation, nomogram or calculator is given, because this model is not fit for "
            "use. The summary says why."
        ),
    ),
    Tab(
        "runs",
        mark("Runs"),
        mark("A study keeps every run. The pages and the report show the one chosen here."),
        RunControls,
        applies=lambda session: session.run is not None,
    ),
)
