"""One classifier's hyper-parameters, and the values that a search tries."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget

from clindesk.engine.fitting.fitter import PREPARATION_SETTINGS
from clindesk.engine.models.parameters import Parameter, Space, Value
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.spec.completion import read_value
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.engine.spec.search import searchable
from clindesk.report.figures.search import setting_text
from clindesk.text import tr
from clindesk.ui.controls.layouts import row
from clindesk.ui.controls.widgets import Label, button, check_box, tip
from clindesk.ui.session import Session


def _written(parameter: Parameter, value: Value) -> str:
    return setting_text(parameter, value, digits=10)


class _ValueBox(QComboBox):
    """A number to type, or a named value to pick."""

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(editable=parameter.kind != "choice")
        self.setMinimumWidth(150)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setAccessibleName(tr(parameter.label))
        offered = dict.fromkeys([parameter.default, *parameter.named])
        self.addItems([_written(parameter, value) for value in offered])

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class SettingsEditor(QWidget):
    def __init__(self, session: Session, key: str) -> None:
        super().__init__()
        self._session, self._key = session, key
        self._parameters = searchable(key)
        self.values: dict[str, _ValueBox] = {}
        self.tried: dict[str, QLineEdit | QCheckBox] = {}
        self._search_only: list[QWidget] = [
            Label(tr("Values to search, separated by semicolons"), "muted", wrap=False)
        ]
        grid = QGridLayout(self)
        grid.setContentsMargins(24, 0, 0, 8)
        grid.addWidget(self._search_only[0], 0, 2)
        for line, parameter in enumerate(self._parameters.values(), 1):
            self._add_line(grid, line, parameter)
        grid.addLayout(
            row(button(tr("Restore the defaults"), self._restore), None), grid.rowCount(), 0, 1, 4
        )
        grid.setColumnStretch(3, 1)
        session.plan_changed.connect(self._refresh)
        session.checked.connect(self._refresh)
        self._refresh()

    def _add_line(self, grid: QGridLayout, line: int, parameter: Parameter) -> None:
        name, label = parameter.name, tr(parameter.label)
        title, explanation = Label(label, wrap=False), Label(tr(parameter.help), "muted")
        grid.addWidget(title, line, 0)
        grid.addWidget(explanation, line, 3)
        if name in PREPARATION_SETTINGS:  # their fixed values are common to all classifiers
            self._search_only += [title, explanation]
        else:
            box = self.values[name] = _ValueBox(parameter)
            box.activated.connect(lambda _: self._set_value(name))
            if typed := box.lineEdit():
                typed.editingFinished.connect(partial(self._set_value, name))
            grid.addWidget(box, line, 1)
        field: QLineEdit | QCheckBox
        if parameter.kind == "choice":
            field = check_box(tr("Try them all"), partial(self._set_tried, name))
        else:
            field = QLineEdit(placeholderText=tr("not searched"))
            field.setToolTip(
                tip(
                    tr(
                        "A grid tries each value. A random search draws from the smallest to the "
                        "largest."
                    )
                )
            )
            field.editingFinished.connect(partial(self._set_tried, name))
        field.setAccessibleName(tr("{setting}: values to search", setting=label))
        self.tried[name] = field
        self._search_only.append(field)
        grid.addWidget(field, line, 2)

    def _spec(self) -> ClassifierSpec | None:
        classifiers = self._session.plan.classifiers if self._session.plan else ()
        return next((spec for spec in classifiers if spec.key == self._key), None)

    def _space(self, spec: ClassifierSpec) -> Space:
        if spec.space is not None:
            return spec.space
        fitter = self._session.preview and self._session.preview.fitter
        settled = [e.space for e in fitter.plan.classifiers if e.key == self._key] if fitter else []
        return (settled[0] if settled else None) or {}

    def _refresh(self) -> None:
        spec, plan = self._spec(), self._session.plan
        if spec is None or plan is None:
            return
        searching = plan.tunes(self._key)
        space = self._space(spec) if searching else {}
        for widget in self._search_only:
            widget.setVisible(searching)
        settings = {**CLASSIFIERS[self._key].defaults(), **spec.settings}
        for name, box in self.values.items():
            box.setEnabled(not space.get(name))
            if not ((typed := box.lineEdit()) and typed.isModified()):
                box.setCurrentText(_written(self._parameters[name], settings[name]))
        for name, field in self.tried.items():
            if isinstance(field, QCheckBox):
                field.setChecked(bool(space.get(name)))
            elif not field.isModified():
                field.setText(
                    "; ".join(_written(self._parameters[name], v) for v in space.get(name, ()))
                )

    def _set_value(self, name: str) -> None:
        spec, parameter, box = self._spec(), self._parameters[name], self.values[name]
        if typed := box.lineEdit():
            typed.setModified(False)
        value = read_value(parameter, box.currentText())
        if spec and value != spec.settings.get(name, parameter.default):
            self._replace(replace(spec, settings={**spec.settings, name: value}))

    def _set_tried(self, name: str) -> None:
        spec, parameter, field = self._spec(), self._parameters[name], self.tried[name]
        if isinstance(field, QCheckBox):
            values = tuple(parameter.named) if field.isChecked() else ()
        else:
            field.setModified(False)
            typed = filter(str.strip, field.text().replace(", ", ";").split(";"))
            values = tuple(dict.fromkeys(read_value(parameter, text) for text in typed))
        if spec and values != self._space(spec).get(name, ()):
            self._replace(replace(spec, space={**self._space(spec), name: values}))

    def _restore(self) -> None:
        self._replace(ClassifierSpec(self._key))

    def _replace(self, spec: ClassifierSpec) -> None:
        if plan := self._session.plan:
            self._session.change_plan(
                classifiers=tuple(spec if old.key == spec.key else old for old in plan.classifiers)
            )
