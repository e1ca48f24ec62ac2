"""A reader with a ruler gets the model's risks, and can read every figure."""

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


@pytest.fixture(scope="module")
def shared(shared_pool):
    columns, random = patients(400), np.random.default_rng(0)
    sodium = random.normal(140, 4, 400).round(1)
    ill = (np.array(columns["disease"]) == "sì") | (abs(sodium - 140) > 6)
    columns |= {"sodium": sodium.tolist(), "disease": np.where(ill, "sì", "no").tolist()}
    changes = {
        "curves": (Curve("sodium", knots=3), Curve("glucose", log=True)),
        "missing": MISSING_RULES["indicator"],
    }
    return shared_model(run_on(shared_pool, columns, changes=changes), "logistic")


@pytest.fixture(scope="module")
def plot(shared):
    return nomogram_section(shared.model, shared.cohort).blocks[0]


def test_points_read_off_the_rulers_give_the_risk(shared, plot):
    _, *rulers, totals, risks = plot.marks
    random, checked = np.random.default_rng(0), 0
    printed = [float(text[:-1]) / 100 for text in risks.texts]
    for _ in range(100):
        x, points = [], 0
        for predictor in shared.model.predictors:
            own = [each for each in rulers if plot.y.names[each.row].startswith(predictor.name)]
            ticks = [tick for each in own for tick in zip(each.texts, each.at, strict=True)]
            text, place = ticks[random.integers(len(ticks))]
            value = CITIES.index(text) if text in CITIES else text.replace("not known", "nan")
            x.append(float(value))
            points += place
        below = np.interp(points, np.array(totals.texts, float), totals.at, np.nan, np.nan)
        if risks.at[0] <= below <= risks.at[-1]:
            read = expit(np.interp(below, risks.at, logit(printed)))
            assert read == pytest.approx(shared.model.risks(np.array([x]))[0, 1], abs=1e-4)
            checked += 1
    assert checked > 30


def test_a_u_shape_has_a_ruler_for_each_arm_and_the_strongest_reaches_100(plot):
    arms = [each for each in plot.marks if plot.y.names[each.row].startswith("sodium")]
    assert [set(np.sign(np.diff(arm.at))) for arm in arms] == [{-1}, {1}]
    assert max(max(each.at) for each in plot.marks[1:-2]) == pytest.approx(100)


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
