"""Controls for Table 1, the ratios, added value, the calculator, and comparing two runs."""

from functools import partial

from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit

from clindesk.engine.analyses.added_value import add_reduced
from clindesk.engine.applying.caveats import caveats_about, is_usable
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.small_counts import common_values
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.characteristics import can_group
from clindesk.engine.results.reporting import TableOne
from clindesk.report.figures.tree import measurement
from clindesk.report.sections.ratios.terms import takes_a_unit, unit_of
from clindesk.study.study import shared_model
from clindesk.text import tr
from clindesk.ui.controls.layouts import holder, row
from clindesk.ui.controls.widgets import Choice, Label, button, check_box, name_of
from clindesk.ui.files.calculator import export_calculator
from clindesk.ui.results.controls import Controls
from clindesk.ui.results.requests import Requests
from clindesk.ui.session import Session


class PatientsControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.by = Choice(tr("Group by"), letters=22)
        self.by.chosen.connect(self._change)
        self.means = check_box(tr("Means (SD)"), self._change)
        self.p_values = check_box(tr("P-values"), self._change)
        self.setLayout(row(name_of(self.by), self.by, self.means, self.p_values, None))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        result, roles = assessment.result, assessment.result.plan.roles
        wanted = (self.session.displayed or assessment).reporting.table_one
        others = (c for c in result.table.columns if c.name not in (roles.outcome, roles.group))
        columns = ((c.name, c.shown_name) for c in others if can_group(c))
        self.by.offer([(None, result.target.shown_name), *columns])
        self.by.show_value(None if wanted.by == roles.outcome else wanted.by)
        self.means.setChecked(wanted.means)
        self.p_values.setChecked(wanted.p_values)

    def _change(self) -> None:
        wanted = TableOne(self.by.value(), self.means.isChecked(), self.p_values.isChecked())
        self.session.change_reporting(table_one=wanted)


class RatioControls(Controls):
    """Whoever chooses a unit or a reference wants the ratios, which then enter the report."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._assessment: Assessment | None = None  # of the page on show
        self.reported = check_box(
            tr("Put the ratios in the report"),
            lambda: session.change_reporting(ratios=self.reported.isChecked()),
        )
        self.predictor = Choice(tr("Ratio of"), letters=20)
        self.predictor.chosen.connect(self._show_contrast)
        self.reference = Choice(tr("against"), letters=18)
        self.reference.chosen.connect(self._set_reference)
        self.unit = QLineEdit()
        self.unit.setAccessibleName(tr("per"))
        self.unit.setValidator(QRegularExpressionValidator(r"\d{0,9}([.,]\d{0,9})?", self))
        self.unit.setFixedWidth(self.fontMetrics().horizontalAdvance("0000000000"))
        self.unit.textEdited.connect(self._set_unit)
        self.unit.editingFinished.connect(self._show_contrast)
        self._unit_name = Label(wrap=False)
        self._which = holder(row(name_of(self.predictor), self.predictor))
        self._per = holder(row(name_of(self.unit), self.unit, self._unit_name))
        self._against = holder(row(name_of(self.reference), self.reference))
        self.setLayout(row(self._which, self._per, self._against, None, self.reported))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        self._assessment = assessment
        predictors = () if assessment.ratios.declined else assessment.result.dataset.predictors
        self.predictor.offer(
            (at, one.shown_name)
            for at, one in enumerate(predictors)
            if one.levels or takes_a_unit(one)
        )
        self._which.setVisible(self.predictor.count() > 0)
        self.reported.setChecked((self.session.displayed or assessment).reporting.ratios)
        if not self.unit.hasFocus():
            self._show_contrast()

    def _chosen(self) -> Predictor | None:
        shown, at = self._assessment, self.predictor.value()
        return None if shown is None or at is None else shown.result.dataset.predictors[at]

    def _show_contrast(self) -> None:
        shown, predictor, at = self._assessment, self._chosen(), self.predictor.value()
        self._per.setVisible(bool(predictor and not predictor.levels))
        self._against.setVisible(bool(predictor and predictor.levels))
        if shown is None or predictor is None:
            return
        dataset = shown.result.dataset
        if predictor.levels:
            common = common_values(dataset.x[:, at], dataset.patients)[0].astype(int).tolist()
            self.reference.offer((level, predictor.levels[level]) for level in common)
            self.reference.show_value(shown.ratios.design.references[at])
        else:
            units = (self.session.displayed or shown).reporting.ratio_units
            self.unit.setText(measurement(unit_of(dataset, at, units)))
            self._unit_name.setText(predictor.unit)

    def _set_unit(self, text: str) -> None:
        unit, run = float("0" + text.replace(",", ".")), self.session.displayed
        if unit and run and (predictor := self._chosen()):
            units = {**run.reporting.ratio_units, predictor.name: unit}
            self.session.change_reporting(ratio_units=units, ratios=True)

    def _set_reference(self) -> None:
        if (run := self.session.displayed) and (predictor := self._chosen()):
            level = predictor.levels[self.reference.value()]
            references = {**run.reporting.references, predictor.name: level}
            self.session.change_reporting(references=references, ratios=True)


class AddedControls(Requests):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._marked: tuple[str, ...] = ()
        self.predictor = Choice(tr("Mark as new"), letters=24)
        self.predictor.setPlaceholderText(tr("Choose a predictor…"))
        self.predictor.chosen.connect(lambda: self._compare(*self._marked, self.predictor.value()))
        self.again = button(tr("Use the classifier in view"), lambda: self._compare(*self._marked))
        self.clear = button(tr("Clear"), self._compare)
        self.setLayout(row(name_of(self.predictor), self.predictor, self.again, self.clear, None))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        predictors, reduced = assessment.result.dataset.predictors, assessment.result.reduced
        self._marked = tuple(predictors[at].name for at in reduced.left_out) if reduced else ()
        self.predictor.offer(
            (p.name, p.shown_name) for p in predictors if p.name not in self._marked
        )
        self.predictor.show_value(None)
        self.again.setVisible(bool(reduced and reduced.key != key))
        self.clear.setVisible(bool(reduced))

    def _compare(self, *names: str) -> None:
        key = self.key
        self.session.extend_run(
            tr("Fitting without the new predictors"),
            lambda result, job: add_reduced(result, key, names, job),
        )


class BedsideControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.calculator = button(
            tr("Export a calculator…"),
            self._export,
            tr("A workbook that gives this model's risks, without ClinDesk and without macros."),
        )
        self.setLayout(row(self.calculator, None))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        self.calculator.setEnabled(is_usable(caveats_about(assessment, key)))

    def _export(self) -> None:
        if run := self.session.displayed:
            model = partial(shared_model, run, self.key)
            export_calculator(self, self.session, run.result.plan.roles.outcome, model)


class AgainstChoice(Choice):
    """The other run to compare the one on show with."""

    def __init__(self, session: Session) -> None:
        super().__init__(tr("Compare with"), letters=12)
        self._session = session
        self.chosen.connect(lambda: session.change_reporting(against=self.value()))

    def refresh(self) -> None:
        shown, runs = self._session.displayed, self._session.state.runs
        others = [(at, tr("Run {n}", n=at + 1)) for at, run in enumerate(runs) if run is not shown]
        self.offer([(None, tr("No other run")), *others])
        against = shown.reporting.against if shown else None
        self.show_value(against if against in dict(others) else None)
        self.setEnabled(bool(others))
