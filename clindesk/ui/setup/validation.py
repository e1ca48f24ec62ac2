"""The Validation panel."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QGridLayout, QWidget

from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.resampling.holdout import Holdout
from clindesk.engine.resampling.k_fold import MAX_REPEATS, KFold
from clindesk.engine.resampling.later import LaterPatients
from clindesk.engine.resampling.scheme import Scheme
from clindesk.engine.resampling.validation import SCHEMES
from clindesk.engine.spec.completion import MAX_SEED
from clindesk.findings import about_centres
from clindesk.findings.about_setup import (
    FEWER_FOLDS,
    POOLED_SCORES,
    REPEATED_PATIENTS,
    SMALL_HOLDOUT,
)
from clindesk.render.widgets.plot_view import PlotView
from clindesk.report.figures.splits import splits_figure
from clindesk.study.planning import with_scheme
from clindesk.study.sizing import explanation
from clindesk.text import tr
from clindesk.ui.controls.layouts import MARGIN, column, holder, row, scrolling
from clindesk.ui.controls.widgets import Count, Label, heading, name_of, radio, tip
from clindesk.ui.data.roles import CentreChoice, PatientChoice
from clindesk.ui.files.blocks import offer_exports
from clindesk.ui.notices import FindingList
from clindesk.ui.session import Session
from clindesk.ui.setup.later import DateChoice, SplitField
from clindesk.ui.setup.sample_size import SampleSize

_SCHEME_FINDINGS = (
    FEWER_FOLDS,
    POOLED_SCORES,
    REPEATED_PATIENTS,
    SMALL_HOLDOUT,
    about_centres.CENTRE_AS_PATIENT,
    about_centres.CENTRES_MIXED,
    about_centres.UNPLACED_ROWS,
    about_centres.PATIENTS_ON_BOTH_SIDES,
)


class ValidationPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        grid, group = QGridLayout(), QButtonGroup(self)
        grid.setHorizontalSpacing(16)
        grid.setColumnStretch(1, 1)
        self.schemes = {}
        for line, (key, scheme) in enumerate(SCHEMES.items()):
            self.schemes[key] = radio(tr(scheme.name), partial(self._choose, scheme), group)
            grid.addWidget(self.schemes[key], line, 0)
            grid.addWidget(Label(tr(scheme.help), "muted"), line, 1)

        self.folds = Count(tr("Folds (k)"), 2, 10_000, self._choose)
        self.repeats = Count(tr("Repeats"), 1, MAX_REPEATS, self._choose)
        self.repeats.setToolTip(
            tip(
                tr(
                    "The patients are dealt afresh for each repeat. Three or more are needed to "
                    "say that one classifier beats another."
                )
            )
        )
        self.share = Count(tr("Share held out"), 5, 95, self._choose, "%")
        self.seed = Count(tr("Seed"), 0, MAX_SEED, lambda: self._change(seed=self.seed.value()))
        self.seed.setToolTip(tip(tr("The same seed gives the same folds and the same results.")))
        self.patient, self.centre = PatientChoice(session), CentreChoice(session)
        self.date, self.split = DateChoice(session), SplitField(session)
        self._counts = {"folds": self.folds, "repeats": self.repeats, "test_share": self.share}
        self._show_settings(KFold().settings | Holdout().settings)
        controls = (
            self.folds,
            self.repeats,
            self.share,
            self.centre,
            self.date,
            self.split,
            self.seed,
            self.patient,
        )
        self._fields = {each: holder(column(name_of(each), each, spacing=2)) for each in controls}
        self.why = Label(tone="muted")
        self.findings = FindingList(session, open_notes=2)
        self.picture = PlotView()
        offer_exports(self.picture, session)
        self.picture.hide()
        title = heading(tr("How to test on patients that the model has not seen"), 1.2)
        fields = row(*self._fields.values(), None, spacing=16)
        self.setLayout(
            column(
                scrolling(
                    column(
                        title,
                        grid,
                        fields,
                        self.why,
                        self.findings,
                        SampleSize(session),
                        self.picture,
                        None,
                        spacing=12,
                        margin=MARGIN,
                    )
                )
            )
        )
        session.plan_changed.connect(self._refresh)
        session.checked.connect(self._draw)
        self._refresh()
        self._draw()

    def _choose(self, kind: type[Scheme] | None = None) -> None:
        """Sets the scheme. Hidden fields keep their values, so going back to one restores them."""
        if (study := self._session.study) and (plan := self._session.plan):
            scheme = (kind or type(plan.validation.scheme)).taking(
                folds=self.folds.value(),
                repeats=self.repeats.value(),
                test_share=self.share.value() / 100,
            )
            self._session.set_plan(with_scheme(study.table, plan, scheme))

    def _change(self, **changes: object) -> None:
        if plan := self._session.plan:
            self._session.change_plan(validation=replace(plan.validation, **changes))  # type: ignore[arg-type]

    def _refresh(self) -> None:
        plan = self._session.plan
        self.setEnabled(plan is not None)
        if plan is None:
            return
        scheme = plan.validation.scheme
        self.schemes[scheme.key].setChecked(True)
        self.seed.show_value(plan.validation.seed)
        self._show_settings(scheme.settings)
        for name, count in self._counts.items():
            self._fields[count].setVisible(name in scheme.settings)
        self._fields[self.centre].setVisible(isinstance(scheme, LeaveOneCentreOut))
        for control in (self.date, self.split):
            self._fields[control].setVisible(isinstance(scheme, LaterPatients))

    def _show_settings(self, settings: dict[str, float]) -> None:
        for name in settings.keys() & self._counts.keys():
            count, value = self._counts[name], settings[name]
            count.show_value(round(100 * value if count is self.share else value))

    def _draw(self) -> None:
        known = self._session.preview
        self.why.setText(explanation(known.table, known.plan) if known and known.plan else "")
        self.why.setVisible(bool(self.why.text()))
        self.findings.show_findings(
            [f for f in known.findings if f.definition in _SCHEME_FINDINGS] if known else ()
        )
        if known and (fitter := known.fitter):
            self.picture.remake = partial(splits_figure, fitter.dataset, fitter.splits, fitter.plan)
            self.picture.show_figure(self.picture.remake())
        self.picture.setVisible(bool(known and known.fitter))
