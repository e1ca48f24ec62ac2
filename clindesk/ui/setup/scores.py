"""The Tests and markers panel."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QWidget

from clindesk.engine.data.category_order import rising_order
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.fitting.existing_scores import read_cutoff
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.report.markers.wording import order_text, typed_text
from clindesk.study.markers import possible_markers, with_marker, with_usual_classifiers
from clindesk.tables.table import Column
from clindesk.text import tr
from clindesk.ui.controls.layouts import MARGIN, column, follow_in_tab_order, row, scrolling
from clindesk.ui.controls.widgets import Choice, Label, button, heading, name_of, radio
from clindesk.ui.session import Session

_HIGH, _LOW, _RISK = (False, False), (True, False), (False, True)  # `low_is_risk` and `is_risk`


class MarkerPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._set_aside: tuple[ClassifierSpec, ...] = ()  # the classifiers, while there are none
        self.rows: dict[str, _MarkerRow] = {}
        self.column = Choice(tr("Add a test or marker"), letters=24)
        self.column.setPlaceholderText(tr("Choose a column…"))
        self.column.chosen.connect(self._add)
        group = QButtonGroup(self)
        self.beside = radio(tr("Beside the classifiers"), partial(self._judge_alone, False), group)
        self.alone = radio(tr("Alone, with no classifier"), partial(self._judge_alone, True), group)
        self._list = column(spacing=6)
        explanation = tr(
            "How good is a measurement, a stage or a yes/no test as it stands? You get its AUC, "
            "its cut-offs with sensitivity and specificity, and comparisons with the others. An "
            "existing score belongs here too: does any model beat what the ward already uses?"
        )
        page = column(
            heading(tr("Tests and markers"), 1.2),
            Label(explanation, "muted"),
            row(self.beside, self.alone, None, spacing=24),
            row(name_of(self.column), self.column, None),
            self._list,
            None,
            spacing=12,
            margin=MARGIN,
        )
        self.setLayout(column(scrolling(page)))
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, plan = self._session.study, self._session.plan
        self.setEnabled(plan is not None)
        if study is None or plan is None:
            return
        (self.beside if plan.classifiers else self.alone).setChecked(True)
        self.column.offer((each.name, each.name) for each in possible_markers(study.table, plan))
        self.column.show_value(None)
        scores = {score.column: score for score in plan.roles.existing_scores}
        for name in self.rows.keys() - scores.keys():
            self.rows[name].hide()
            self.rows.pop(name).deleteLater()
        for name, score in scores.items():
            if name not in self.rows:
                before = next((each.remove for each in reversed(self.rows.values())), self.column)
                self.rows[name] = _MarkerRow(self._session, name)
                self._list.addWidget(self.rows[name])
                follow_in_tab_order(before, self.rows[name])
            self.rows[name].show_score(study.table.column(name), score)

    def _add(self) -> None:
        if (plan := self._session.plan) and (name := self.column.value()):
            self._session.set_plan(with_marker(plan, name, ExistingScore(name)))

    def _judge_alone(self, alone: bool) -> None:
        study, plan = self._session.study, self._session.plan
        if study is None or plan is None or alone != bool(plan.classifiers):
            return
        restored = self._set_aside or with_usual_classifiers(study.table, plan).classifiers
        self._set_aside = plan.classifiers
        self._session.change_plan(classifiers=() if alone else restored)


class _MarkerRow(QWidget):
    """One marker: which way it points, and its usual cut-off."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session, self._name = session, name
        self._shown: tuple[Column, ExistingScore] | None = None
        self._title, self._order = Label(), Label(tone="muted")
        self._title.setFixedWidth(self.fontMetrics().averageCharWidth() * 28)
        self.direction = Choice(tr("Direction of {name}", name=name), letters=28)
        self.direction.chosen.connect(self._direct)
        self.cutoff = QLineEdit(placeholderText=tr("Usual cut-off, if any"))
        self.cutoff.setAccessibleName(tr("Usual cut-off of {name}", name=name))
        self.cutoff.setFixedWidth(self.fontMetrics().averageCharWidth() * 28)
        self.cutoff.editingFinished.connect(self._read_cutoff)
        self.remove = button(tr("Remove"), partial(self._set, None))
        self.remove.setAccessibleName(tr("Remove {name}", name=name))
        line = row(self._title, self.direction, self.cutoff, self.remove, self._order)
        line.setStretchFactor(self._order, 1)
        line.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self.setLayout(line)

    def show_score(self, marker: Column, score: ExistingScore) -> None:
        self._shown = marker, score
        order = rising_order(marker) if marker.levels else ()
        self._title.setText(marker.title)
        self._order.setText(order_text(marker, order) if order and len(order) > 2 else "")
        self.direction.offer(_directions(marker, order or ()))
        self.direction.show_value((score.low_is_risk, score.is_risk))
        self.cutoff.setEnabled(
            (len(order or ()) or marker.distinct) > 2 or score.cutoff is not None
        )
        known = score.cutoff is not None and (not marker.levels or score.cutoff < len(order or ()))
        ordered = replace(score, order=order or ())
        self.cutoff.setText(typed_text(marker, ordered, score.cutoff or 0) if known else "")

    def _direct(self) -> None:
        if self._shown:
            low_is_risk, is_risk = self.direction.value()
            self._set(replace(self._shown[1], low_is_risk=low_is_risk, is_risk=is_risk))

    def _read_cutoff(self) -> None:
        if self._shown is None or not self.cutoff.isModified():
            return
        (marker, score), text = self._shown, self.cutoff.text().strip()

        def take() -> None:
            cutoff = read_cutoff(marker, text, score.low_is_risk) if text else None
            self._set(replace(score, cutoff=cutoff))

        if not self._session.take_typed(take):
            self.show_score(marker, score)

    def _set(self, score: ExistingScore | None) -> None:
        if plan := self._session.plan:
            self._session.set_plan(with_marker(plan, self._name, score))


def _directions(marker: Column, order: tuple[int, ...]) -> list[tuple[tuple[bool, bool], str]]:
    """The ways in which a marker may point. Of two results, the positive one goes by its name."""
    if len(two := order or marker.two_values) == 2:
        low, high = (tr("Positive if {result}", result=marker.value_text(each)) for each in two)
        return [(_HIGH, high), (_LOW, low)]
    options = [(_HIGH, tr("High values mean risk")), (_LOW, tr("Low values mean risk"))]
    return options if marker.levels else [*options, (_RISK, tr("It is already a risk"))]
