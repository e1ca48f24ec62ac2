"""The expert options that apply to every classifier."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from clindesk.engine.metrics.registry import METRICS, selectable_metrics
from clindesk.engine.spec.completion import MAX_CANDIDATES, MAX_SHUFFLES
from clindesk.engine.spec.plan import Plan
from clindesk.engine.spec.search_kinds import SEARCHES
from clindesk.text import number, tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, Count, Label, check_box, form, name_of, tip
from clindesk.ui.session import Session

_MARGINS = (0.0, 0.01, 0.02, 0.03, 0.05)


def metric_options(plan: Plan | None) -> list[tuple[str, str]]:
    """The metrics by which that plan's classifiers can be ranked."""
    metrics = selectable_metrics(timed=bool(plan and plan.roles.is_timed))
    return [(key, tr(METRICS[key].name)) for key in metrics]


def metric_choice(name: str) -> Choice:
    return Choice(name, metric_options(None))


class OptionsEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        apply = self._apply
        self.balance = check_box(
            tr("Balance the classes"),
            apply,
            tr(
                "Gives a rare class as much weight as a common one. The predicted values are then "
                "no longer true risks."
            ),
        )
        self.select = check_box(
            tr("Keep only the strongest predictors"),
            apply,
        )
        self.select_count = Count(tr("Predictors kept"), 1, 100_000, apply)
        ways = ((False, tr("one by one (ANOVA F)")), (True, tr("as by the short model")))
        self.select_by = Choice(tr("Chosen"), ways)
        self.pca = check_box(
            tr("Reduce to principal components (PCA)"),
            apply,
            tr("Replaces the predictors with a few combinations of them."),
        )
        self.pca_count = Count(tr("PCA components"), 1, 100_000, apply)
        self.select_count.show_value(10)
        self.pca_count.show_value(5)
        self.search = Choice(
            tr("Search for the best settings"), ((k, tr(s.name)) for k, s in SEARCHES.items())
        )
        self.draws = Count(tr("Random draws"), 2, MAX_CANDIDATES, apply)
        self.measure = metric_choice(tr("Judge and choose by"))
        self.tune_by = metric_choice(tr("Search by"))
        self.margin = Choice(
            tr("Prefer a simpler model within"),
            ((None, tr("The usual margin")), *((each, number(each, 2)) for each in _MARGINS)),
        )
        self.margin.setToolTip(tip(tr("The usual margin is 0.02 for the AUC, and 0 otherwise.")))
        self.inner_folds = Count(tr("Inner folds"), 2, 10, apply)
        self.shuffles = Count(tr("Shuffles of the whole procedure"), 0, MAX_SHUFFLES, apply)
        self.shuffles.setSpecialValueText(tr("Default test"))
        for choice in (self.select_by, self.search, self.tune_by, self.measure, self.margin):
            choice.chosen.connect(apply)
        preparing = column(
            self.balance,
            row(self.select, self.select_count, None),
            row(name_of(self.select_by), self.select_by, None),
            row(self.pca, self.pca_count, None),
            Label(
                tr("Each is learnt inside the training folds, so none flatters the results."),
                "muted",
            ),
            None,
        )
        searching = (self.search, self.draws, self.tune_by, self.inner_folds)
        choices = form(*searching, self.measure, self.margin, self.shuffles)
        layout = row(column(choices, None), preparing, spacing=32)
        layout.setContentsMargins(24, 0, 0, 0)
        self.setLayout(layout)
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        plan = self._session.plan
        if plan is None:
            return
        self.balance.setChecked(plan.options.balance)
        for box, count, value in (
            (self.select, self.select_count, plan.options.select),
            (self.pca, self.pca_count, plan.options.pca),
        ):
            box.setChecked(value is not None)
            count.setEnabled(value is not None)
            count.show_value(value or count.value())
        self.select_by.show_value(plan.options.select_as_short)
        self.select_by.setEnabled(plan.options.select is not None)
        self.search.show_value(plan.search.key)
        self.draws.show_value(plan.draws)
        self.draws.setEnabled(plan.search.random)
        for choice in (self.tune_by, self.measure):
            choice.offer(metric_options(plan))
        self.tune_by.show_value(plan.tune_by)
        self.tune_by.setEnabled(plan.tunes_any)
        self.measure.show_value(plan.metric)
        self.margin.show_value(plan.margin)
        self.inner_folds.show_value(plan.validation.inner_folds)
        self.shuffles.show_value(plan.permutations)

    def _apply(self) -> None:
        if plan := self._session.plan:
            self._session.change_plan(
                options=replace(
                    plan.options,
                    select=self.select_count.value() if self.select.isChecked() else None,
                    select_as_short=self.select_by.value(),
                    pca=self.pca_count.value() if self.pca.isChecked() else None,
                    balance=self.balance.isChecked(),
                ),
                search=SEARCHES[self.search.value()],
                draws=self.draws.value(),
                metric=self.measure.value(),
                tune_by=self.tune_by.value(),
                margin=self.margin.value(),
                validation=replace(plan.validation, inner_folds=self.inner_folds.value()),
                permutations=self.shuffles.value(),
            )
