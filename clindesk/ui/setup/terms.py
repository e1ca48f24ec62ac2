"""How predictors enter the models: splines, logarithms, interactions and empty cells."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from clindesk.engine.data.curves import KNOT_COUNTS, Curve, can_curve
from clindesk.engine.data.missing import MISSING_RULES
from clindesk.study.planning import with_curves
from clindesk.text import listing, tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, Label, form, name_of
from clindesk.ui.session import Session
from clindesk.ui.setup.interactions import InteractionsEditor


def _shape_name(curve: Curve) -> str:
    if curve.log and curve.knots:
        return tr("Spline of the logarithm, {knots} knots", knots=curve.knots)
    if curve.knots:
        return tr("Spline, {knots} knots", knots=curve.knots)
    return tr("Logarithm") if curve.log else tr("Automatic")


class TermsEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.measurement = Choice(tr("Measurement"), letters=22)
        self.shape = Choice(tr("Shape"), letters=28)
        self.missing = Choice(
            tr("Empty cells"), ((rule, tr(rule.name)) for rule in MISSING_RULES.values())
        )
        self._chosen = Label()
        explanation = tr(
            "Logistic and Cox regression find each measurement's shape, unless you choose one. "
            "A spline lets the line bend, for instance where both low and high values mean risk. "
            "A logarithm suits a skewed marker, and needs values above 0."
        )
        shapes = (name_of(self.measurement), self.measurement, name_of(self.shape), self.shape)
        layout = column(
            Label(explanation, "muted"),
            row(*shapes, None),
            self._chosen,
            InteractionsEditor(session),
            form(self.missing),
        )
        layout.setContentsMargins(24, 0, 0, 8)
        layout.setSpacing(6)
        self.setLayout(layout)
        self.measurement.chosen.connect(self._refresh)
        self.shape.chosen.connect(self._choose_shape)
        self.missing.chosen.connect(self._choose_missing)
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, plan = self._session.study, self._session.plan
        if study is None or plan is None:
            return
        roles, before = plan.roles, self.measurement.value()
        curved, ticked = {curve.column for curve in roles.curves}, set(roles.predictors)
        columns = {
            each.name: each
            for each in study.table.columns
            if each.name in ticked
            and (each.name in curved or (each.kind == "number" and can_curve(each.values)))
        }
        self.measurement.offer((name, each.shown_name) for name, each in columns.items())
        name = before if before in columns else next(iter(columns), None)
        self.measurement.show_value(name)
        self.shape.setEnabled(name is not None)
        if name is not None:
            current = roles.curve(name)
            logs = (False,) if (columns[name].values <= 0).any() else (False, True)
            shapes = [Curve(name, log, knots) for log in logs for knots in (0, *KNOT_COUNTS)]
            self.shape.offer(
                (each, _shape_name(each)) for each in dict.fromkeys([*shapes, current])
            )
            self.shape.show_value(current)
        named = [
            f"{each.shown_name} ({_shape_name(roles.curve(name))})"
            for name, each in columns.items()
            if name in curved
        ]
        self._chosen.setText(tr("With a curve: {columns}.", columns=listing(named, 20)))
        self._chosen.setVisible(bool(named))
        self.missing.show_value(roles.missing)

    def _choose_shape(self) -> None:
        if plan := self._session.plan:
            self._session.set_plan(with_curves(plan, [self.shape.value()]))

    def _choose_missing(self) -> None:
        if plan := self._session.plan:
            self._session.change_plan(roles=replace(plan.roles, missing=self.missing.value()))
