"""Take the guide's pictures and docs/screenshot.png from the real window.

From the project's folder: xvfb-run -a -s "-screen 0 1600x1000x24" python -m docs.make_pictures
"""

import os
import tempfile
from collections import Counter
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from clindesk.paths import RESOURCES
from clindesk.text import LANGUAGES, tr
from clindesk.ui.app import open_window
from tests.ui.driver import Driver, pause

GUIDE_SIZE = (1280, 660)  # small, so that its text stays readable when the guide shrinks it


def start(language: str, example: str, size: tuple[int, int]) -> Driver:
    user = Driver(open_window(None, language))
    user.window.resize(*size)
    user.settle()
    user.click(tr(example))
    return user


def palette(picture: QImage) -> list[int]:
    """The commonest colours, then one for each common shade. Qt's own palette is coarse."""
    pixels = Counter(picture.constBits().cast("I"))
    shades: dict[int, int] = {}
    for colour, _ in pixels.most_common():
        shades.setdefault(colour & 0xF8F8F8, colour)
    return [colour for colour, _ in pixels.most_common(16)] + list(shades.values())[:240]


def photograph(user: Driver, path: Path) -> None:
    user.settle()
    for _ in range(20):
        pause()
    picture = user.window.grab().toImage()
    picture.convertToFormat(QImage.Format.Format_Indexed8, palette(picture)).save(
        str(path), quality=0
    )


def guide_pictures(language: str) -> None:
    user = start(language, "Kidney clinic (synthetic)", GUIDE_SIZE)
    for page in ("data", "classifiers", "validation", "summary", "usefulness", "report"):
        if page == "summary":
            user.click(tr("Run"))
        user.go(page)
        photograph(user, RESOURCES / "guide" / f"{language}-{page}.png")
    user.close()


def follow_up_picture(language: str) -> None:
    user = start(language, "Colon surgery (synthetic)", (GUIDE_SIZE[0], 820))
    photograph(user, RESOURCES / "guide" / f"{language}-follow-up.png")
    user.close()


def screenshot() -> None:
    user = start("en", "Breast cancer", (1366, 768))
    user.click("Run")
    photograph(user, Path(__file__).with_name("screenshot.png"))
    user.close()


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory() as home:
        os.environ["CLINDESK_HOME"] = home
        for code in LANGUAGES:
            guide_pictures(code)
            follow_up_picture(code)
        screenshot()
