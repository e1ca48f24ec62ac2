"""The Help menu: the guide, the glossary, the self-test and About."""

import html

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from clindesk import __version__
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.validation import SCHEMES
from clindesk.engine.run import versions
from clindesk.paths import RESOURCES
from clindesk.study.self_test import SelfTest, self_test
from clindesk.text import language, tr
from clindesk.ui.controls.layouts import MARGIN, column, row
from clindesk.ui.controls.widgets import Label, button, heading
from clindesk.ui.jobs import Request
from clindesk.ui.results.tabs import TABS
from clindesk.ui.session import Notice, Session

_PICTURE_WIDTH = 760


class _Pages(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """A picture from the guide's folder alone, scaled smoothly for this screen."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return None
        ratio = self.devicePixelRatioF()
        image = QImage(str(RESOURCES / "guide" / QUrl(name).fileName()))
        image = image.scaledToWidth(
            round(_PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation
        )
        image.setDevicePixelRatio(ratio)
        return image


def _dialog(parent: QWidget, title: str, *contents: QWidget) -> QDialog:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(*contents, row(None, button(tr("Close"), dialog.close)), margin=MARGIN))
    return dialog


def _reader(parent: QWidget, title: str) -> QTextBrowser:
    pages = _Pages(openLinks=False)
    pages.setAccessibleName(title)
    pages.document().setDocumentMargin(MARGIN)
    dialog = _dialog(parent, title, pages)
    dialog.resize(_PICTURE_WIDTH + 100, 640)
    dialog.show()
    return pages


def show_guide(parent: QWidget) -> None:
    text = (RESOURCES / "guide" / f"{language()}.md").read_text(encoding="utf-8")
    _reader(parent, tr("Ten-minute guide")).setMarkdown(text)


def show_glossary(parent: QWidget) -> None:
    parts = {
        tr("Measures"): [(metric.name, metric.help) for metric in METRICS.values()],
        tr("Validation"): [(scheme.name, scheme.help) for scheme in SCHEMES.values()],
        tr("Classifiers"): [(each.name, each.description) for each in CLASSIFIERS.values()],
        tr("Results"): [(tab.title, tab.help) for tab in TABS],
    }
    lines = []
    for title, classifiers in parts.items():
        lines.append(f"<h2>{html.escape(title)}</h2>")
        lines += [
            f"<p><b>{html.escape(tr(term))}</b><br>{html.escape(tr(text))}</p>"
            for term, text in classifiers
        ]
    _reader(parent, tr("Glossary")).setHtml("".join(lines))


def show_about(parent: QWidget) -> None:
    libraries = ", ".join(
        f"{name} {version}" for name, version in versions().items() if name != "ClinDesk"
    )
    dialog = _dialog(
        parent,
        tr("About ClinDesk"),
        heading(f"ClinDesk {__version__}"),
        Label(tr("Compare classifiers on a patient table, and export a report.")),
        Label(tr("It is for research, and is not a medical device.")),
        Label(tr("Built with Qt (PySide6), pyqtgraph, {libraries}.", libraries=libraries), "muted"),
    )
    dialog.resize(440, dialog.heightForWidth(440))
    dialog.show()


def check_installation(session: Session) -> None:
    def finished(test: SelfTest) -> None:
        session.noticed.emit(Notice(test.describe(), "note" if test.passed else "serious"))

    session.computing.start(Request(tr("Checking this installation"), self_test, finished))
