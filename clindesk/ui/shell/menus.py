"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from clindesk.jobs.capacity import all_cores
from clindesk.text import LANGUAGES, language, tr
from clindesk.ui.controls.widgets import no_mnemonic
from clindesk.ui.data.joining import ask_join
from clindesk.ui.data.updating import ask_update
from clindesk.ui.files.opening import EXAMPLES
from clindesk.ui.preferences import Preferences
from clindesk.ui.shell import help as helping
from clindesk.ui.shell.sidebar import STEPS

if TYPE_CHECKING:
    from clindesk.ui.shell.window import Window

Condition = Callable[[], object]


class Menus(QMenuBar):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, session = window, window.session
        self._conditions: dict[QAction, Condition] = {}
        self._file_menu(self.addMenu(tr("&File")))
        self._study_menu(self.addMenu(tr("&Study")))
        self._view_menu(self.addMenu(tr("&View")))
        self._help_menu(self.addMenu(tr("&Help")))
        for signal in (
            session.changed,
            session.run_changed,
            session.computing.changed,
            session.filing.changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _file_menu(self, menu: QMenu) -> None:
        window, session = self._window, self._window.session
        opener, saver = window.opener, window.saver
        self._add(menu, tr("Open…"), opener.choose_file, "Ctrl+O")
        self._recent = menu.addMenu(tr("Open recent"))
        menu.aboutToShow.connect(self._list_recent)
        examples = menu.addMenu(tr("Open an example"))
        for example in EXAMPLES:
            self._add(examples, tr(example.title), partial(opener.open_example, example))
        self._add(menu, tr("Paste a table"), opener.paste, "Ctrl+V")
        self._add(menu, tr("Type in a published model…"), opener.type_equation)
        menu.addSeparator()
        self._add(
            menu, tr("Save study"), saver.save, "Ctrl+S", lambda: session.study or session.shared
        )
        save_as = partial(saver.save, ask=True)
        self._add(
            menu,
            tr("Save study as…"),
            save_as,
            "Ctrl+Shift+S",
            lambda: session.study or session.shared,
        )
        menu.addSeparator()
        for text, export, keys in (
            (tr("Export PDF…"), saver.export_pdf, "Ctrl+P"),
            (tr("Export for Word…"), saver.export_word, ""),
            (tr("Export results…"), saver.export_results, ""),
            (tr("Export predictions…"), saver.export_predictions, ""),
        ):
            self._add(menu, text, export, keys, lambda: session.state.exportable)
        menu.addSeparator()
        close = partial(window.leaving.ask, lambda _: session.begin(None))
        self._add(menu, tr("Close study"), close, "Ctrl+W", lambda: session.study or session.shared)
        self._add(menu, tr("Quit"), window.close, "Ctrl+Q")

    def _study_menu(self, menu: QMenu) -> None:
        window, session = self._window, self._window.session
        self._add(
            menu,
            tr("Run"),
            window.run,
            "Ctrl+R",
            lambda: session.plan and not session.computing.busy,
        )
        self._add(
            menu,
            tr("Stop"),
            window.cancel,
            "Esc",
            lambda: any(
                each.busy for each in (session.computing, session.filing, session.estimating)
            ),
        )
        menu.addSeparator()
        self._add(menu, tr("Undo"), session.undo, "Ctrl+Z", lambda: session.state.history.past)
        redo = self._add(menu, tr("Redo"), session.redo, "", lambda: session.state.history.future)
        redo.setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
        menu.addSeparator()
        joining = partial(ask_join, window, session)
        self._add(menu, tr("Join a second sheet…"), joining, "", lambda: session.study)
        updating = partial(ask_update, window, session)
        self._add(menu, tr("Update the table…"), updating, "F5", lambda: session.study)
        runs = partial(window.show_page, "runs")
        self._add(menu, tr("Compare or repeat runs"), runs, "", lambda: session.run)
        menu.addSeparator()
        self._cores_menu(menu.addMenu(tr("Processor cores to use")))

    def _cores_menu(self, menu: QMenu) -> None:
        pool, choices = self._window.session.computing.pool, QActionGroup(menu)

        def choose(count: int | None) -> None:
            pool.chosen_size = count
            Preferences().set_workers(count)

        for count in (None, *range(1, all_cores() + 1)):
            text = str(count) if count else tr("As many as the memory and the job warrant")
            action = choices.addAction(self._add(menu, text, partial(choose, count)))
            action.setCheckable(True)
            action.setChecked(count == Preferences().workers())

    def _view_menu(self, menu: QMenu) -> None:
        window = self._window
        for number, (key, title) in enumerate(STEPS.items(), 1):
            show = partial(window.show_page, key)
            self._add(menu, tr(title), show, f"Ctrl+{number}", lambda: window.session.study)
        for text, direction, keys in (
            (tr("Next page"), 1, "Ctrl+PgDown"),
            (tr("Previous page"), -1, "Ctrl+PgUp"),
        ):
            self._add(
                menu, text, partial(window.turn_page, direction), keys, lambda: window.session.study
            )
        menu.addSeparator()
        for code, name in LANGUAGES.items():
            action = self._add(menu, name, partial(window.switch_language, code))
            action.setCheckable(True)
            action.setChecked(code == language())

    def _help_menu(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, tr("Ten-minute guide"), partial(helping.show_guide, window), "F1")
        self._add(menu, tr("Glossary"), partial(helping.show_glossary, window))
        menu.addSeparator()
        check = partial(helping.check_installation, window.session)
        self._add(
            menu,
            tr("Check this installation"),
            check,
            "",
            lambda: not window.session.computing.busy,
        )
        self._add(menu, tr("About ClinDesk"), partial(helping.show_about, window))

    def _add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        shortcut: str = "",
        when: Condition | None = None,
    ) -> QAction:
        action = menu.addAction(no_mnemonic(text))
        action.setShortcut(QKeySequence(shortcut))
        action.triggered.connect(lambda: act())
        if when:
            self._conditions[action] = when
        return action

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in Preferences().recent():
            self._add(self._recent, path.name, partial(self._window.opener.open, path))
        self._recent.setEnabled(not self._recent.isEmpty())

    def _refresh(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
