import io
import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage

from clindesk.render.outputs.characters import font_warning, undrawable
from clindesk.render.outputs.picture import DOUBLE_COLUMN, PICTURE_FORMATS, SINGLE_COLUMN, picture
from clindesk.report.blocks import Grid, Paragraph, Section
from clindesk.report.figures.shapes import Axis, Figure
from tests.render import gallery

pytestmark = pytest.mark.usefixtures("qapp")

UNASSIGNED = "\u0378"
ROC = replace(
    gallery.curves(gallery.MARKUP, gallery.NAMES[:2]),
    y=Axis("Cases found", 0, 1, journal_label="Sensitivity"),
)


def written(figure, **options):
    return [label.text for label in picture(figure, **options).drawing.labels]


@pytest.mark.parametrize("millimetres", [SINGLE_COLUMN, DOUBLE_COLUMN])
def test_every_format_has_the_width_asked_for(millimetres):
    files = {suffix: make(picture(ROC, millimetres)) for suffix, make in PICTURE_FORMATS.items()}
    assert files[".png"].startswith(b"\x89PNG") and files[".tiff"][:2] in (b"II", b"MM")
    for image in map(QImage.fromData, (files[".png"], files[".tiff"])):
        assert image.dotsPerMeterX() * 0.0254 == pytest.approx(600, abs=0.1)
        assert image.width() == round(millimetres / 25.4 * 600)
    (page,) = PdfReader(io.BytesIO(files[".pdf"])).pages
    assert float(page.mediabox.width) == pytest.approx(millimetres / 25.4 * 72, abs=0.6)
    assert gallery.MARKUP in " ".join(page.extract_text().split()) and not page.images
    svg = ElementTree.fromstring(files[".svg"])
    assert float(svg.get("width").removesuffix("mm")) == pytest.approx(millimetres, abs=0.2)
    assert gallery.MARKUP in [text.text for text in svg.findall(".//{*}text")]


def test_a_control_character_leaves_an_svg_valid():
    svg = ElementTree.fromstring(PICTURE_FORMATS[".svg"](picture(replace(ROC, title="a\x01b"))))
    assert svg.findtext("{*}title") == "a b"


def test_the_title_is_optional_and_axes_have_their_usual_names():
    assert gallery.MARKUP in written(ROC) and gallery.MARKUP not in written(ROC, titled=False)
    assert "Sensitivity" in written(ROC) and "Cases found" not in written(ROC)


@pytest.mark.parametrize("millimetres", [SINGLE_COLUMN, DOUBLE_COLUMN])
def test_text_is_legible_at_a_column_width(millimetres):
    for figure in filter(lambda b: isinstance(b, Figure), gallery.plots() + gallery.extremes()):
        made = picture(figure, millimetres)
        assert made.size.width() == pytest.approx(millimetres / 25.4 * 96)
        assert min(label.size for label in made.drawing.labels) * made.scale * 72 / 96 >= 5.9


def test_characters_that_no_font_has_are_found_wherever_they_stand():
    assert font_warning(gallery.full_report()) == ""
    for block in (
        Paragraph(f"a{UNASSIGNED}"),
        Grid("", ("",), ((UNASSIGNED,),)),
        gallery.curves(names=(UNASSIGNED,)),
        gallery.tree(2, UNASSIGNED),
    ):
        assert undrawable(gallery.report(Section("", "", (block,)))) == [UNASSIGNED]
    assert "U+0378" in font_warning(block)


@pytest.mark.skipif(sys.platform != "linux", reason="hides the system's fonts through fontconfig")
def test_subscripts_and_arrows_need_no_font_from_the_system(tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    script = (
        "from clindesk.render.outputs.pdf import ensure_application; ensure_application()\n"
        "from clindesk.render.layout.fonts import can_draw\n"
        "print([can_draw(letter) for letter in '\\u2082\\u207a\\u207b\\u2191\\u2193\\u6f22'])"
    )
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == str([True] * 5 + [False])
