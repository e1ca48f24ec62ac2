"""What the controls above every result page have in common."""

from PySide6.QtWidgets import QWidget

from clindesk.engine.results.assessment import Assessment
from clindesk.ui.session import Session


class Controls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.key = ""  # the competitor in view

    def show_for(self, assessment: Assessment, key: str) -> None:
        """Brings the controls up to date, each time the page has been worked out."""
        self.key = key

    def drag_to(self, value: float) -> None:
        """Moves the threshold, as the handle on one of the page's plots is dragged."""
        self.session.change_reporting(rule="risk", risk=value)
