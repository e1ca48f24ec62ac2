"""Controls for the ratios: units, references, subgroups and what else is given."""

from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.small_counts import common_values
from clindesk.engine.results.assessment import Assessment
from clindesk.report.figures.tree import measurement
from clindesk.report.sections.ratios.terms import takes_a_unit, unit_of
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, holder, row
from clindesk.ui.controls.widgets import Choice, Expander, Label, button, check_box, name_of
from clindesk.ui.results.controls import Controls
from clindesk.ui.session import Session
from clindesk.ui.setup.interactions import InteractionsEditor


class RatioControls(Controls):
    """The ratios' units and references. Choosing one puts the ratios in the report."""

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
        self.more = _MoreRatios(session)
        self.more.setParent(self)
        self.more.hide()
        first = row(self._which, self._per, self._against, None, self.reported)
        folded = Expander(tr("Subgroups, interactions and more"), lambda: self.more)
        self.setLayout(column(first, folded, spacing=2))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        # Only the anonymous one has its ratios worked out.
        self._assessment = assessment = assessment.anonymous
        self.more.show_for(assessment, key)
        predictors = () if assessment.ratios.declined else assessment.result.dataset.predictors
        self.predictor.offer(
            (at, one.shown_name)
            for at, one in enumerate(predictors)
            if (one.levels or takes_a_unit(one)) and assessment.ratios.design.own_terms(at)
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
            level = run.result.table.column(predictor.name).levels[self.reference.value()]
            references = {**run.reporting.references, predictor.name: level}
            self.session.change_reporting(references=references, ratios=True)


class _MoreRatios(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.of = Choice(tr("Forest plot of"), letters=18)
        self.of.setPlaceholderText(tr("Choose a predictor…"))
        self.of.chosen.connect(lambda: self._change(ratio_of=self.of.value()))
        self.by = Choice(tr("by subgroups of"), letters=18)
        self.by.setPlaceholderText(tr("Add a predictor…"))
        self.by.chosen.connect(lambda: self._change(ratio_by=(*self._by(), self.by.value())))
        self.clear = button(tr("Clear"), lambda: self._change(ratio_of=None, ratio_by=()))
        self.kept = Choice(tr("Predictors"), letters=30)
        self.kept.chosen.connect(lambda: self._change(ratios_kept_by=self.kept.value()))
        self._selection = holder(row(name_of(self.kept), self.kept))
        self.coefficients = check_box(
            tr("β and its standard error"),
            lambda: self._change(coefficients=self.coefficients.isChecked()),
        )
        forest = row(name_of(self.of), self.of, name_of(self.by), self.by, self.clear, None)
        self.setLayout(
            column(
                forest,
                InteractionsEditor(session),
                row(self._selection, self.coefficients, None),
                spacing=6,
            )
        )

    def _by(self) -> tuple[str, ...]:
        return self.session.displayed.reporting.ratio_by if self.session.displayed else ()

    def _change(self, **changes: object) -> None:
        self.session.change_reporting(ratios=True, **changes)

    def show_for(self, assessment: Assessment, key: str) -> None:
        reporting, analyses = (
            (self.session.displayed or assessment).reporting,
            assessment.ratio_analyses,
        )
        design = assessment.ratios.design
        names = [
            (one.name, one.shown_name)
            for at, one in enumerate(design.predictors)
            if design.own_terms(at)
        ]
        self.of.offer(names)
        self.of.show_value(reporting.ratio_of)
        self.by.offer(
            one for one in names if one[0] not in (reporting.ratio_of, *reporting.ratio_by)
        )
        self.by.show_value(None)
        self.by.setEnabled(reporting.ratio_of is not None)
        self.clear.setEnabled(reporting.ratio_of is not None)
        kept = ((k, tr("Kept by: {name}", name=assessment.name(k))) for k in analyses.selectors)
        self.kept.offer([(None, tr("All the predictors")), *kept])
        self.kept.show_value(analyses.kept_by)
        self._selection.setVisible(self.kept.count() > 1)
        self.coefficients.setChecked(reporting.coefficients)
