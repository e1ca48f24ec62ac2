"""The training patients beside those of a second table."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from clindesk.engine.applying.cohort import (
    HIGHEST,
    LOWEST,
    Cohort,
    mean_difference,
    share_difference,
)
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.data.target import outcome_label
from clindesk.report.blocks import Grid
from clindesk.report.estimates import share_text
from clindesk.text import compact, number, tr
from clindesk.text.spread import beside_spread

_MOST_PREDICTORS, _MOST_LEVELS = 40, 12
_NOTABLE = 0.2  # a standardised difference
_SURE = 3  # standard errors, since many predictors are looked at


class _Line(NamedTuple):
    name: str
    old: str
    new: str
    difference: float = math.nan


def cohort_grid(shared: SharedModel, new: Cohort) -> Grid:
    shared = shared.anonymous
    old = shared.cohort
    lines = [_Line(tr("Patients"), str(old.patients), str(new.patients))]
    if (old.rows, new.rows) != (old.patients, new.patients):
        lines.append(_Line(tr("Rows"), str(old.rows), str(new.rows)))
    classes = shared.model.classes
    if shared.timing:
        lines += _follow_up(shared, new)
    elif sum(new.class_counts):
        lines += [
            _shares(
                f"{shared.outcome}: {classes[at]}",
                (old.class_counts[at], old.rows),
                (new.class_counts[at], new.rows),
            )
            for at in ([shared.positive] if len(classes) == 2 else range(len(classes)))
        ]
    caption = tr(
        "Measurements are mean (standard deviation). Categories are count (share of the cells "
        "that are filled). A standardised difference beyond ±0.2 is worth noting, and beyond ±0.5 "
        "is large."
    )
    groups = {at: list(_predictor(shared, new, at)) for at in shared.used}
    shown = sorted(sorted(groups, key=lambda at: -_largest(groups[at]))[:_MOST_PREDICTORS])
    if len(shown) < len(groups):
        caption += " " + tr(
            "Of {total} predictors, these are the {count} that differ most.",
            total=len(groups),
            count=len(shown),
        )
    lines += [line for at in shown for line in groups[at]]
    if shared.published:
        described = tr(
            "Measurements are mean (standard deviation). Categories are count (share of the cells "
            "that are filled)."
        )
        rows = tuple((line.name, line.new) for line in lines)
        return Grid("", ("", tr("This table")), rows, described)
    return Grid(
        tr("The two cohorts"),
        ("", tr("Training table"), tr("This table"), tr("Standardised difference")),
        tuple(
            (*line[:3], "" if math.isnan(line.difference) else number(line.difference))
            for line in lines
        ),
        caption,
    )


def shifted_predictors(shared: SharedModel, new: Cohort) -> list[str]:
    """The titles of those that differ notably, and by more than chance; the most changed first."""
    by_chance = _SURE * math.sqrt(1 / shared.cohort.patients + 1 / new.patients)
    sizes = {at: _largest(list(_predictor(shared, new, at))) for at in shared.used}
    shifted = (at for at, size in sizes.items() if max(_NOTABLE, by_chance) < size < math.inf)
    return [shared.model.predictors[at].title for at in sorted(shifted, key=lambda at: -sizes[at])]


def _follow_up(shared: SharedModel, new: Cohort) -> Iterator[_Line]:
    timing, before, after = shared.timing, shared.cohort.follow_up, new.follow_up
    if not (timing and before and after):
        return
    for name, counts in (
        (outcome_label(shared.outcome, shared.detected, timing), (before.events, after.events)),
        (tr("Competing event"), (before.competing, after.competing)),
        (tr("Censored before the horizon"), (before.censored, after.censored)),
    ):
        if any(counts):
            line = _shares(name, *zip(counts, (shared.cohort.rows, new.rows), strict=True))
            yield line._replace(difference=math.nan)
    risks = [(c.class_counts[shared.positive], c.rows) for c in (shared.cohort, new)]
    old, now = (
        share_text(summary.risk or cases / rows)
        for summary, (cases, rows) in zip((before, after), risks, strict=True)
    )
    yield _Line(tr("Observed risk"), old, now, share_difference(*risks[0], *risks[1]))
    old, now = (timing.length(m) if (m := c.median_follow_up) else "–" for c in (before, after))
    yield _Line(tr("Median follow-up"), old, now)


def _largest(lines: list[_Line]) -> float:
    sizes = (abs(line.difference) for line in lines if not math.isnan(line.difference))
    return max(sizes, default=math.inf)


def _predictor(shared: SharedModel, new: Cohort, at: int) -> Iterator[_Line]:
    old, predictor = shared.cohort, shared.model.predictors[at]
    name, filled = predictor.title, (int(old.present[at]), int(new.present[at]))
    if predictor.levels:
        before, after = old.level_counts[at], new.level_counts[at]
        named = (level for level, count in enumerate(before) if count >= FEWEST_PATIENTS)
        commonest = sorted(named, key=lambda level: -before[level])[:_MOST_LEVELS]
        for level in sorted(commonest):
            label = f"{name}: {predictor.levels[level]}"
            yield _shares(label, (before[level], filled[0]), (after[level], filled[1]))
        rest = [
            n - sum(c[i] for i in commonest) for n, c in zip(filled, (before, after), strict=True)
        ]
        if any(rest):
            label = tr("{column}: any other category", column=name)
            yield _shares(label, (rest[0], filled[0]), (rest[1], filled[1]))
    else:
        difference = mean_difference(old, new, at) if min(filled) >= FEWEST_PATIENTS else math.nan
        ends = predictor.two_values
        if (
            ends
            and set(new.quantiles[at, [LOWEST, HIGHEST]]) <= set(ends)
            and not math.isnan(difference)
        ):
            high = (
                round(c.present[at] * (c.mean[at] - ends[0]) / (ends[1] - ends[0]))
                for c in (old, new)
            )
            line = _shares(
                f"{name}: {predictor.value_text(ends[1])}", *zip(high, filled, strict=True)
            )
            yield line._replace(difference=difference)
        else:
            yield _Line(name, _mean(old, at), _mean(new, at), difference)
    if filled != (old.rows, new.rows):
        label = tr("{column}: empty cells", column=name)
        line = _shares(label, (old.rows - filled[0], old.rows), (new.rows - filled[1], new.rows))
        yield line._replace(difference=math.nan)


def _mean(cohort: Cohort, at: int) -> str:
    if cohort.present[at] < FEWEST_PATIENTS:
        return "–"
    return f"{beside_spread(cohort.mean[at], cohort.sd[at])} ({compact(cohort.sd[at], 3)})"


def _shares(name: str, old: tuple[int, int], new: tuple[int, int]) -> _Line:
    before, after = (f"{n} ({share_text(n / total)})" if total else "–" for n, total in (old, new))
    return _Line(name, before, after, share_difference(*old, *new))
