"""What a results page shows while it is not ready, and the job that works out the ratios."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from clindesk.engine.results.ratios import RatioAnalyses
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Label, button
from clindesk.ui.jobs import Request
from clindesk.ui.session import Session


class Waiting(QWidget):
    """Stands in for the page's content. `then` is called whenever the ratios may have moved on."""

    def __init__(self, session: Session, then: Callable[[], None]) -> None:
        super().__init__()
        self._runner, self._then = session.estimating, then
        self._asked: tuple[object, ...] = ()  # the regressions of the latest job
        self._label = Label(tone="muted")
        self._again = button(tr("Work out the ratios"), self._start_again)
        self.setLayout(column(self._label, row(self._again, None), None, margin=24))
        self._runner.changed.connect(self._on_job)
        self.stopped = False  # the ratios' job was cancelled, or failed
        self.hide()

    def for_page(self) -> None:
        self._say(tr("This page is being worked out…"), stopped=False)

    def for_ratios(self, analyses: RatioAnalyses) -> None:
        """Starts their job, unless it is under way or the user has cancelled it."""
        asked = (analyses.source, *analyses.pending)
        if asked != self._asked:
            self._asked = asked
            self._runner.cancel()
            self._runner.start(Request(tr("Working out the ratios"), analyses.work_out, self._done))
        if self._runner.busy:
            self._say(
                tr("The ratios are being worked out. The other pages can be used meanwhile."), False
            )
        else:
            self._say(tr("The ratios were not worked out."), stopped=True)

    def _done(self, _: None) -> None:
        self._asked = ()

    def _say(self, text: str, stopped: bool) -> None:
        self.stopped = stopped
        self._label.setText(text)
        self._again.setVisible(stopped)

    def _start_again(self) -> None:
        self._asked = ()
        self._then()

    def _on_job(self) -> None:
        if not self._runner.busy:
            self._then()
