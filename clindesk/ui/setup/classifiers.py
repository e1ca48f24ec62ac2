"""The Classifiers panel."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QGridLayout, QRadioButton, QWidget

from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.spec.plan import ClassifierSpec, default_classifiers
from clindesk.engine.spec.search_kinds import GRID, NO_SEARCH, Search
from clindesk.engine.spec.shortening import shortens
from clindesk.text import mark, tr
from clindesk.ui.controls.layouts import MARGIN, column, scrolling
from clindesk.ui.controls.widgets import Expander, Label, check_box, heading, radio
from clindesk.ui.session import Session
from clindesk.ui.setup.options import OptionsEditor
from clindesk.ui.setup.settings import SettingsEditor
from clindesk.ui.setup.shortlist import ShortlistEditor
from clindesk.ui.setup.terms import TermsEditor

_PRESETS: tuple[tuple[str, str, Search], ...] = (
    (
        mark("Quick"),
        mark("Every classifier with its usual settings. A good first look."),
        NO_SEARCH,
    ),
    (mark("Thorough"), mark("Also searches for each classifier's best settings."), GRID),
)


class ClassifierPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._unticked: dict[str, ClassifierSpec] = {}  # ticking again brings the settings back
        self.presets: list[QRadioButton] = []
        self._group = QButtonGroup(self)
        self.ticks: dict[str, QCheckBox] = {}
        self.folds: dict[str, Expander] = {}
        self._descriptions: dict[str, Label] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(5)
        grid.setColumnStretch(1, 1)
        self._add_presets(grid)
        self._add_classifiers(grid)
        self.more = Expander(tr("More classifiers"), QWidget)  # its rows are in the grid above
        self.more.toggle.toggled.connect(self._refresh)
        self.terms = Expander(tr("Curves and empty cells"), partial(TermsEditor, session))
        self.options = Expander(tr("More options"), partial(OptionsEditor, session))
        self.rules = Expander(tr("Require or forbid predictors"), partial(ShortlistEditor, session))
        folded = (self.more, self.rules, self.terms, self.options)
        self._area = scrolling(column(grid, *folded, None, spacing=4, margin=MARGIN))
        self.setLayout(column(self._area))
        session.plan_changed.connect(self._refresh)
        self._refresh()
        self.terms.toggle.setChecked(bool(session.plan and session.plan.roles.curves))

    def _add_presets(self, grid: QGridLayout) -> None:
        grid.addWidget(heading(tr("How thorough?"), 1.2), 0, 0, 1, 3)
        for line, (name, explanation, search) in enumerate(_PRESETS, 1):
            choose = partial(self._session.change_plan, search=search, permutations=0)
            self.presets.append(radio(tr(name), choose, self._group))
            grid.addWidget(self.presets[-1], line, 0)
            grid.addWidget(Label(tr(explanation), "muted"), line, 1, 1, 2)
        self.custom = radio(tr("Custom"), self._open_options, self._group)
        explanation = tr("Choose the kind of search, the shuffles and more, under “More options”.")
        grid.addWidget(self.custom, line + 1, 0)
        grid.addWidget(Label(explanation, "muted"), line + 1, 1, 1, 2)
        grid.setRowMinimumHeight(grid.rowCount(), 6)

    def _add_classifiers(self, grid: QGridLayout) -> None:
        grid.addWidget(heading(tr("Classifiers to compare"), 1.2), grid.rowCount(), 0, 1, 3)
        for classifier in sorted(CLASSIFIERS.values(), key=lambda each: each.traits.shortens):
            line, key, name = grid.rowCount(), classifier.key, tr(classifier.name)
            self.ticks[key] = check_box(name, partial(self._tick, key))
            fold = self.folds[key] = Expander(
                tr("Settings"), partial(SettingsEditor, self._session, key)
            )
            fold.toggle.setAccessibleName(tr("Settings of {classifier}", classifier=name))
            grid.addWidget(self.ticks[key], line, 0)
            self._descriptions[key] = Label(tone="muted")
            grid.addWidget(self._descriptions[key], line, 1)
            grid.addWidget(fold.toggle, line, 2)
            grid.addWidget(fold, line + 1, 0, 1, 3)

    def _open_options(self) -> None:
        self.options.toggle.setChecked(True)
        QTimer.singleShot(50, self, lambda: self._area.ensureWidgetVisible(self.options))

    def _tick(self, key: str) -> None:
        plan = self._session.plan
        if plan is None:
            return
        classifiers = {spec.key: spec for spec in plan.classifiers}
        if key in classifiers:
            self._unticked[key] = classifiers.pop(key)
        else:
            classifiers[key] = self._unticked.get(key, ClassifierSpec(key))
        self._session.change_plan(
            classifiers=tuple(classifiers[k] for k in CLASSIFIERS if k in classifiers)
        )

    def _refresh(self) -> None:
        plan = self._session.plan
        self.setEnabled(plan is not None)
        if plan is None:
            return
        self.custom.setChecked(True)
        for preset, (_, _, search) in zip(self.presets, _PRESETS, strict=True):
            if (plan.search, plan.permutations) == (search, 0):
                preset.setChecked(True)
        chosen = {spec.key for spec in plan.classifiers}
        timed = plan.roles.is_timed
        in_sight = chosen | set(self._unticked) | {spec.key for spec in default_classifiers(timed)}
        in_sight |= {key for key, each in CLASSIFIERS.items() if each.traits.shortens}
        self.rules.setVisible(shortens(plan))
        for key, tick in self.ticks.items():
            fold = self.folds[key]
            for widget in (tick, self._descriptions[key], fold.toggle, fold):
                widget.setVisible(key in in_sight or self.more.toggle.isChecked())
            objection = CLASSIFIERS[key].objection(timed)
            self._descriptions[key].setText(objection or tr(CLASSIFIERS[key].description))
            tick.setEnabled(not objection or key in chosen)
            tick.setChecked(key in chosen)
            fold.toggle.setEnabled(key in chosen)
            if key not in chosen:
                fold.toggle.setChecked(False)
