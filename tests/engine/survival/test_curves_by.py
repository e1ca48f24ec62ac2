"""Curves by group, against R's survival and cmprsk."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.results.curves_by import curves_by
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.report.figures.survival import levels_plot
from clindesk.report.sections.prognosis.curves_by import curves_blocks
from tests.engine.making import table_of

FROM_R = json.loads((Path(__file__).parents[2] / "reference" / "curves_by.json").read_text())


def curves(name, change=lambda frame: frame, patient=None):
    frame = pd.DataFrame({key: FROM_R[name][key] for key in ("time", "status", "group")})
    table = table_of(change(frame))
    timing = Timing("time", 8, ("2",) if "competing" in name else ())
    roles = Roles("status", "1", ("group",), patient, timing=timing)
    return curves_by(table.column("group"), build_dataset(table, roles))


@pytest.mark.parametrize("name", FROM_R)
def test_risks_medians_and_tests_are_those_of_r(name):
    ours, r = curves(name), FROM_R[name]
    assert ours.test.is_gray == ("competing" in name)
    assert (ours.test.chi_square, ours.p) == approx((r["chi_square"], r["p"]), rel=1e-8)
    figures = {
        key: [getattr(getattr(group, part), end) for group in ours.groups]
        for part, keys in (("risk", "risk low high"), ("median", "median median_low median_high"))
        for key, end in zip(keys.split(), ("value", "low", "high"), strict=True)
    }
    for key in figures.keys() & r.keys():
        assert figures[key] == approx(np.array(r[key], float), nan_ok=True), key


def test_rows_with_no_value_are_drawn_but_not_tested():
    def with_blanks(frame):
        return pd.concat([frame, frame.head(10).assign(group=np.nan)])

    ours = curves("four", with_blanks)
    assert len(ours.groups) == 5
    assert ours.p == approx(FROM_R["four"]["p"])


def test_no_group_is_under_five_and_repeated_patients_get_no_test():
    ours = curves("two", lambda frame: frame.assign(group=frame.group.where(frame.index > 1, 3)))
    assert min(group.rows.sum() for group in ours.groups) >= 5
    assert curves("two", lambda frame: frame.assign(id=frame.index // 2), "id").test is None


@pytest.mark.parametrize(
    ("unit", "horizon", "longest", "ticks"),
    [
        ("days", 1826, 3100, range(9)),
        ("days", 1826, 3800, range(0, 11, 2)),
        ("days", 1000, 2000, range(6)),
        ("days", 365, 700, range(0, 22, 3)),
        ("months", 18, 51, range(0, 49, 6)),
        ("days", 30, 63, range(0, 61, 10)),
    ],
)
def test_axes_tick_at_whole_years_or_months(unit, horizon, longest, ticks):
    time = np.linspace(1, longest, 1000)
    follow_up = FollowUp(time, np.arange(1000) % 2, horizon)
    plot = levels_plot(follow_up, Timing("t", horizon, unit=unit), "", [("a", time > 0)], True, "")
    assert plot.x.ticks == tuple(ticks)


@pytest.mark.parametrize("competing", [(), ("2",)])
def test_a_median_that_rests_on_the_last_patient_has_no_upper_limit_and_is_not_printed(competing):
    status = [1, 0, 0, 0, 2 if competing else 0] * 8
    status[-1] = 1
    frame = pd.DataFrame(
        {"time": np.arange(1, 41) * 1.25, "status": status, "group": ["a", "b"] * 20}
    )
    table = table_of(frame)
    roles = Roles("status", "1", ("group",), timing=Timing("time", 8, competing))
    dataset = build_dataset(table, roles)
    found = curves_by(table.column("group"), dataset)
    median = found.groups[1].median
    assert median.value == 50 and np.isnan(median.high)
    *_, grid = curves_blocks([found], dataset)
    assert not any(map(str.isdigit, grid.rows[1][3]))
