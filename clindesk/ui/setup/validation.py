"""The Validation panel."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QWidget

from clindesk.engine.resampling.validation import SCHEME_HELP, SCHEMES
from clindesk.engine.spec.completion import MAX_REPEATS, MAX_SEED
from clindesk.render.widgets.plot_view import PlotView
from clindesk.report.figures.splits import splits_figure
from clindesk.text import tr
from clindesk.ui.controls.layouts import MARGIN, column, holder, row, scrolling
from clindesk.ui.controls.widgets import Count, Label, heading, name_of, radio, tip
from clindesk.ui.data.roles import PatientChoice
from clindesk.ui.files.saving import save_picture
from clindesk.ui.notices import FindingList
from clindesk.ui.session import Session

_SCHEME_FINDINGS = ("fewer-folds", "pooled-scores", "repeated-patients")


class ValidationPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        grid, group = QGridLayout(), QButtonGroup(self)
        grid.setHorizontalSpacing(16)
        grid.setColumnStretch(1, 1)
        self.schemes = {}
        for line, (scheme, name) in enumerate(SCHEMES.items()):
            self.schemes[scheme] = radio(tr(name), partial(self._change, scheme=scheme), group)
            grid.addWidget(self.schemes[scheme], line, 0)
            grid.addWidget(Label(tr(SCHEME_HELP[scheme]), "muted"), line, 1)

        self.folds = Count(
            tr("Folds (k)"), 2, 10_000, lambda: self._change(folds=self.folds.value())
        )
        self.repeats = Count(
            tr("Repeats"), 1, MAX_REPEATS, lambda: self._change(repeats=self.repeats.value())
        )
        self.repeats.setToolTip(
            tip(
                tr(
                    "The patients are dealt afresh for each repeat. Three or more are needed to "
                    "say that one classifier beats another."
                )
            )
        )
        self.share = Count(
            tr("Share held out"),
            5,
            95,
            lambda: self._change(test_share=self.share.value() / 100),
            "%",
        )
        self.seed = Count(tr("Seed"), 0, MAX_SEED, lambda: self._change(seed=self.seed.value()))
        self.seed.setToolTip(tip(tr("The same seed gives the same folds and the same results.")))
        self.patient = PatientChoice(session)
        controls = (self.folds, self.repeats, self.share, self.seed, self.patient)
        self._fields = {each: holder(column(name_of(each), each, spacing=2)) for each in controls}
        self.findings = FindingList(session, open_notes=2)
        self.picture = PlotView()
        self.picture.picture_wanted.connect(self._save_picture)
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
                        self.findings,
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

    def _change(self, **changes: object) -> None:
        if plan := self._session.plan:
            self._session.change_plan(validation=replace(plan.validation, **changes))  # type: ignore[arg-type]

    def _refresh(self) -> None:
        plan = self._session.plan
        self.setEnabled(plan is not None)
        if plan is None:
            return
        validation = plan.validation
        self.schemes[validation.scheme].setChecked(True)
        self.folds.show_value(validation.folds)
        self.repeats.show_value(validation.repeats)
        self.share.show_value(round(100 * validation.test_share))
        self.seed.show_value(validation.seed)
        for control in (self.folds, self.repeats):
            self._fields[control].setVisible(validation.scheme in ("stratified", "kfold"))
        self._fields[self.share].setVisible(validation.scheme == "holdout")

    def _draw(self) -> None:
        known = self._session.preview
        self.findings.show_findings(
            [f for f in known.findings if f.code in _SCHEME_FINDINGS] if known else ()
        )
        if known and known.fitter:
            self.picture.show_figure(splits_figure(known.fitter.dataset, known.fitter.splits))
        self.picture.setVisible(bool(known and known.fitter))

    def _save_picture(self, title: str, image: QImage) -> None:
        save_picture(self.window(), self._session, title, image)
