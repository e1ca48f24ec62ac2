"""A running job's progress, its time left, and Cancel."""

from PySide6.QtWidgets import QProgressBar, QWidget

from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.spec.plan import SELECTION
from clindesk.jobs.job import Progress
from clindesk.text import duration, tr
from clindesk.ui.controls.layouts import row
from clindesk.ui.controls.widgets import Label, button
from clindesk.ui.jobs import Runner


class JobStatus(QWidget):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self.runner = runner
        self._label = Label(wrap=False)
        self._left = Label(tone="muted", wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(200, 10)
        self._bar.setAccessibleName(tr("Progress"))
        self.cancel = button(tr("Cancel"), runner.cancel)
        self.setLayout(row(self._label, self._left, self._bar, self.cancel))
        runner.changed.connect(self._reset)
        runner.progressed.connect(self._advance)
        self._reset()

    def _reset(self) -> None:
        self._label.setText(self.runner.label)
        self._left.clear()
        if self.runner.busy:  # this repaints the window at once, so only when it will be seen
            self._bar.setRange(0, 0)
        self.setVisible(self.runner.busy)

    def _advance(self, progress: Progress) -> None:
        if progress.warming:
            self._left.setText(tr("getting ready, which takes longer the first time"))
            return
        self._left.clear()
        self._bar.setRange(0, 1000)
        self._bar.setValue(round(1000 * progress.share))
        text = self.runner.label
        if progress.key in CLASSIFIERS:
            text = tr(
                "{job} ({classifier})", job=text, classifier=tr(CLASSIFIERS[progress.key].name)
            )
        elif progress.key == SELECTION:
            text = tr("Permutation test")
        self._label.setText(text)
        if progress.seconds_left is not None:
            self._left.setText(tr("about {time} left", time=duration(progress.seconds_left)))
