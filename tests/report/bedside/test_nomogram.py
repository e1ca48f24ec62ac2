"""A reader with a ruler gets the model's risks, and can read every figure."""

import re
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from scipy.special import expit, logit

from clindesk.engine.data.curves import Curve
from clindesk.engine.data.missing import MISSING_RULES
from clindesk.render.layout.drawing import Look
from clindesk.render.layout.fonts import text_width
from clindesk.render.layout.plot import plot_drawings
from clindesk.render.layout.theme import PRINT
from clindesk.report.bedside.nomogram import nomogram_section
from clindesk.report.blocks import Paragraph
from clindesk.study.study import shared_model
from tests.engine.applying.clinic import CITIES, patients, run_on

CHOSEN = {
    "curves": (Curve("sodium", knots=3), Curve("glucose", log=True)),
    "missing": MISSING_RULES["indicator"],
}
JOINED = {"interactions": (("age", "city"), ("glucose", "crp"))}


@pytest.fixture(scope="module", params=[CHOSEN, {}, JOINED], ids=["chosen", "own", "joined"])
def shared(shared_pool, request):
    columns, random = patients(400), np.random.default_rng(0)
    sodium = random.normal(140, 4, 400).round(1)
    crp = random.lognormal(2, 1.3, 400).round(2)
    ill = (np.array(columns["disease"]) == "sì") & (crp > 4) | (abs(sodium - 140) > 6)
    columns |= {"sodium": sodium.tolist(), "crp": crp.tolist()}
    columns["disease"] = np.where(ill, "sì", "no").tolist()
    return shared_model(run_on(shared_pool, columns, changes=request.param), "logistic")


@pytest.fixture(scope="module")
def plot(shared):
    return nomogram_section(shared.model, shared.cohort).blocks[0]


def readings(plot):
    """For each set of lines of which a reader uses one: every tick's values, and its points."""
    found = {}
    for ruler in plot.marks[1:-2]:
        name, _, condition = plot.y.names[ruler.row].partition(", if ")
        fixed = dict(re.split(" = | (?=[≤≥])", each) for each in condition.split(", ") if each)
        for text, place in zip(ruler.texts, ruler.at, strict=True):
            values = fixed | {name.split(",")[0]: text}
            found.setdefault(frozenset(values), []).append((values, place))
    return found.values()


def value_of(text):
    """A mark for a whole range is read at its start, and one for "or more" well beyond it."""
    if text in CITIES:
        return CITIES.index(text)
    beyond = {"≤": 0.5, "≥": 2}.get(text[0], 1)
    return beyond * float(text.replace("not known", "nan").lstrip("≤≥").split("–")[0])


def test_points_read_off_the_rulers_give_the_risk(shared, plot):
    *_, totals, risks = plot.marks
    random, checked = np.random.default_rng(0), 0
    printed = [float(text[:-1]) / 100 for text in risks.texts]
    for _ in range(200):
        ticks = [own[random.integers(len(own))] for own in readings(plot)]
        texts = {name: text for values, _ in ticks for name, text in values.items()}
        x = [value_of(texts[predictor.name]) for predictor in shared.model.predictors]
        points = sum(place for _, place in ticks)
        exact = not any("–" in text for text in texts.values())
        below = np.interp(points, np.array(totals.texts, float), totals.at, np.nan, np.nan)
        if risks.at[0] <= below <= risks.at[-1]:
            read = expit(np.interp(below, risks.at, logit(printed)))
            risk = shared.model.risks(np.array([x]))[0, 1]
            assert read == pytest.approx(risk, abs=1e-4 if exact else 0.01)
            checked += 1
    assert checked > 30


def test_a_u_shape_has_a_ruler_for_each_arm_and_the_strongest_reaches_100(plot):
    arms = [each for each in plot.marks if plot.y.names[each.row].startswith("sodium")]
    assert [set(np.sign(np.diff(arm.at))) for arm in arms] == [{-1}, {1}]
    assert max(max(each.at) for each in plot.marks[1:-2]) == pytest.approx(100)


def test_a_skewed_marker_is_marked_in_every_decade(plot):
    ticks = [values["crp"] for own in readings(plot) for values, _ in own if "crp" in values]
    assert {0, 1, 2} <= {int(np.floor(np.log10(value_of(text)))) for text in ticks}


@pytest.mark.parametrize("width", [320, 700])
def test_every_figure_is_drawn_and_none_on_another(qapp, plot, width):
    [drawing] = plot_drawings(plot, Look(PRINT, 11), width)
    assert len(drawing.labels) >= len(plot.y.names) + sum(len(each.texts) for each in plot.marks)
    boxes = [
        QRectF(each.x, each.y - 0.8 * each.size, text_width(each.text, each.size), each.size)
        for each in drawing.labels
    ]
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
    assert all(QRectF(-1, 0, width + 2, drawing.height).contains(box) for box in boxes)


def test_several_classes_have_none(shared_pool):
    shared = shared_model(run_on(shared_pool, patients(), outcome="city"), "logistic")
    [block] = nomogram_section(shared.model, shared.cohort).blocks
    assert isinstance(block, Paragraph)
