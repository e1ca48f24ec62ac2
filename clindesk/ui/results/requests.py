"""Buttons that add an analysis to the run on show."""

from dataclasses import replace

from PySide6.QtWidgets import QPushButton

from clindesk.engine.analyses.permutation.run import (
    add_default_test,
    add_permutation,
    default_test_cost,
    permutation_cost,
)
from clindesk.engine.analyses.registry import add_diagnostic, applies, diagnostic_cost
from clindesk.engine.fitting.cost import Cost
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.models.trees.forest import Forest
from clindesk.engine.models.trees.tree import DecisionTree
from clindesk.engine.resampling.k_fold import as_k_fold
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.diagnostics import FoldsCurve, diagnostics_of
from clindesk.engine.spec.completion import MAX_SHUFFLES
from clindesk.engine.spec.plan import DEFAULT_SHUFFLES
from clindesk.engine.spec.search import searchable
from clindesk.text import duration, tr
from clindesk.ui.controls.layouts import column, holder, row
from clindesk.ui.controls.widgets import Choice, Count, Expander, button, name_of, tip
from clindesk.ui.results.controls import Controls
from clindesk.ui.session import Session
from clindesk.ui.setup.options import metric_choice

_WORTH_SAYING = 3  # seconds


class Requests(Controls):
    """Controls that start a job, and so wait while another is under way."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._kinds: dict[str, QPushButton] = {}
        session.computing.changed.connect(self._enable)
        self._enable()

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        for kind, each in self._kinds.items():
            each.setVisible(applies(kind, key))
            if applies(kind, key) and not self.session.arriving:
                self._show_cost(each, diagnostic_cost(assessment.result, kind, key))

    def _show_cost(self, action: QPushButton, cost: Cost) -> None:
        seconds, name = self.session.computing.pool.seconds(cost.seconds), action.accessibleName()
        slow = tr("{action} (about {time})", action=name, time=duration(seconds))
        action.setText(slow if seconds > _WORTH_SAYING else name)

    def diagnostic_button(
        self, text: str, kind: str, parameter: Choice | None = None
    ) -> QPushButton:
        def start() -> None:
            key, value = self.key, parameter.value() if parameter else None
            self.session.extend_run(
                text, lambda result, job: add_diagnostic(result, kind, key, job, value)
            )

        self._kinds[kind] = button(text, start)
        return self._kinds[kind]

    def _enable(self) -> None:
        busy = self.session.computing.busy
        self.setEnabled(not busy)
        self.setToolTip(tip(tr("Wait for the present job, or cancel it.")) if busy else "")


class ChanceControls(Requests):
    """Offers the default test if the run lacks it. The slow test is folded away."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.default = button(
            tr("Test against chance"),
            lambda: session.extend_run(tr("Permutation test"), add_default_test),
        )
        self.measure = metric_choice(tr("Measure"))
        self.measure.show_value(
            session.displayed.result.plan.metric if session.displayed else "auc"
        )
        self.measure.chosen.connect(self._show_time)
        self.shuffles = Count(tr("Shuffles"), 19, MAX_SHUFFLES, self._show_time)
        self.shuffles.show_value(DEFAULT_SHUFFLES)
        self.start = button(tr("Run the permutation test"), self._start)
        fields = (name_of(self.measure), self.measure, name_of(self.shuffles), self.shuffles)
        slow = holder(row(*fields, self.start, None))
        slow.setParent(self)
        slow.hide()
        self.whole = Expander(tr("Repeat the whole procedure on each shuffle"), lambda: slow)
        self.whole.toggle.toggled.connect(self._show_time)
        self.setLayout(column(row(self.default, None), self.whole))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        result = assessment.result
        offered = assessment.chance_test is None and not self.session.arriving
        self.default.setVisible(offered)
        if offered:
            fitter = result.fitter()
            self._show_cost(self.default, default_test_cost(fitter, result.pick))
        self._show_time()

    def _show_time(self) -> None:
        run = self.session.run
        if run and self.key and not self.session.arriving and self.whole.toggle.isChecked():
            count, metric = self.shuffles.value(), self.measure.value()
            self._show_cost(self.start, permutation_cost(run.result, self.key, count, metric))

    def _start(self) -> None:
        run, key = self.session.run, self.key
        if run is None:
            return
        self.shuffles.interpretText()
        count, metric = self.shuffles.value(), self.measure.value()
        # A threshold picked from the real outcomes would not be fair to the shuffles.
        chosen = run.reporting.rule == "risk" and run.reporting.risk is not None
        threshold = (run.reporting.risk if chosen else run.result.plan.threshold) or 0.0
        self.session.extend_run(
            tr("Permutation test"),
            lambda result, job: add_permutation(result, key, count, metric, threshold, job),
        )


class FitControls(Requests):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.parameter = Choice(tr("Complexity"), letters=26)
        self.validation = self.diagnostic_button(
            tr("Draw the validation curve"), "validation-curve", self.parameter
        )
        self.learning = self.diagnostic_button(tr("Would more patients help?"), "learning-curve")
        self.folds = FoldsControls(session)
        self.folds.setParent(self)
        self.folds.hide()
        curves = row(name_of(self.parameter), self.parameter, self.validation, self.learning, None)
        self.setLayout(column(curves, Expander(tr("How many folds?"), lambda: self.folds)))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        self.folds.show_for(assessment, key)
        names = CLASSIFIERS[key].complexity(assessment.result.dataset.features)
        self.parameter.offer((name, tr(searchable(key)[name].label)) for name in names)


class ExplanationControls(Requests):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.importance = self.diagnostic_button(
            tr("Measure each predictor's importance"), "importance"
        )
        self.trees = self.diagnostic_button(tr("Are there enough trees?"), "inside")
        self.explain = self.diagnostic_button(tr("Explain this classifier"), "explanation")
        others = holder(row(self.importance, self.trees, None))
        others.setParent(self)
        others.hide()
        self.others = Expander(tr("Other measures of importance"), lambda: others)
        self.setLayout(column(row(self.explain, None), self.others))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        self.trees.setVisible(key == Forest.key)  # the tree's own is on its page


class TreeControls(Requests):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.stability = self.diagnostic_button(
            tr("Would other patients give the same tree?"), "inside"
        )
        self.setLayout(row(self.stability, None))

    def show_for(self, assessment: Assessment, key: str) -> None:
        key = DecisionTree.key
        super().show_for(assessment, key if key in assessment.result.evaluations else "")


class FoldsControls(Requests):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measure = metric_choice(tr("Measure"))
        self.measure.show_value("accuracy")
        self.start = self.diagnostic_button(tr("Try several values of k"), "folds", self.measure)
        self.adopt = button(tr("Use the suggested k"), self._adopt)
        self._suggested = 0
        self.setLayout(row(name_of(self.measure), self.measure, self.start, self.adopt, None))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        curves = diagnostics_of(assessment.result.diagnostics, FoldsCurve, key)
        self._suggested = curves[-1].suggested if curves else 0
        self.adopt.setVisible(bool(curves))
        self.adopt.setText(tr("Use k = {k}", k=self._suggested))

    def _adopt(self) -> None:
        if plan := self.session.plan:
            scheme = as_k_fold(plan.validation.scheme, folds=self._suggested)
            self.session.change_plan(validation=replace(plan.validation, scheme=scheme))
            self.session.tell(tr("The next run will use {k} folds.", k=self._suggested))
