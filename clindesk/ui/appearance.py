"""The application's style, typeface and language."""

from PySide6.QtCore import QLibraryInfo, QLocale, QTranslator
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from clindesk.render.layout.fonts import register_fonts
from clindesk.text import set_language


def apply_style() -> None:
    # Fusion looks the same everywhere, and follows the system's light or dark colours.
    QApplication.setStyle("Fusion")
    font = QFont(register_fonts())
    font.setPointSizeF(max(9.5, QApplication.font().pointSizeF()))
    QApplication.setFont(font)


def apply_language(code: str) -> None:
    """Sets the language, also for Qt's own buttons, file dialogs and number boxes."""
    set_language(code)
    locale = QLocale(code)
    locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator)
    QLocale.setDefault(locale)
    application = QApplication.instance()
    assert application is not None
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if translator.load(f"qtbase_{code}", folder):
        application.installTranslator(translator)
