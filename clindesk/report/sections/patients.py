"""The rows from file to analysis, and what the patients were like. No patient's own values."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from clindesk.engine.data.small_counts import WITHHELD, small_counts_note
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.engine.results.table_one.characteristics import Characteristic, Groups
from clindesk.engine.results.table_one.described import described_columns
from clindesk.report.blocks import Grid, Section
from clindesk.report.estimates import rows_text, rows_word, share_text
from clindesk.report.figures.flow import flow_diagram
from clindesk.report.markers.flow import with_results
from clindesk.report.phrases import joined
from clindesk.text import listing, number, p_value, quoted_list, span, tr, trn

_STEPS = 20  # of the last decimal, that the spread must cover
_MOST_DECIMALS = 6  # where there is no spread


def patients_section(assessment: Assessment, whole: bool = False) -> Section:
    """The flow diagram and Table 1: of very many predictors the main ones, unless `whole`."""
    blocks = (
        with_results(flow_diagram(assessment.result), assessment),
        _table_one(assessment, whole),
    )
    return Section("patients", tr("The patients"), blocks)


def _table_one(assessment: Assessment, whole: bool) -> Grid:
    result, wanted = assessment.result, assessment.reporting.table_one
    groups, predictors = Groups(result, wanted), result.plan.roles.predictors
    columns = described_columns(assessment, groups, whole)
    found = [groups.describe(column) for column in columns]
    by_patient = result.dataset.grouped and groups.counts_patients

    def size(n: int) -> str:
        return trn("{n} patient", "{n} patients", n) if by_patient else rows_text(result, n)

    names = (tr("All"), *groups.names)
    heads = (f"{name}\n{size(n)}" for name, n in zip(names, groups.sizes, strict=True))
    compared = (tr("SMD"), *["p"] * wanted.p_values) if groups.names else ()
    header = ("", *heads, tr("Missing"), *compared)
    shown = len({column.name for column in (*columns, groups.column) if column} & {*predictors})
    some = tr(
        "These are the {shown} of {count} predictors that matter most.",
        shown=shown,
        count=len(predictors),
    )
    title = tr("Patients") if by_patient else rows_word(result)
    if groups.column:
        title = tr("{rows} by “{outcome}”", rows=title, outcome=groups.column.shown_name)
    cut_short = shown < len(predictors) and not wanted.columns
    return Grid(
        title,
        header,
        tuple(row[: len(header)] for each in found for row in _rows(each, wanted.means)),
        joined(*_caption(result, groups, found), some if cut_short else ""),
    )


def _rows(found: Characteristic, means: bool) -> Iterator[tuple[str, ...]]:
    p = found.test.p if found.test else math.nan
    ending = (
        str(found.missing),
        WITHHELD if math.isnan(found.difference) else number(found.difference),
        WITHHELD if math.isnan(p) else p_value(p),
    )
    if not found.levels:
        yield found.column.title, *_summaries(found.figures, means), *ending
    signed = int(len(found.levels) == 2)  # the line whose shares the SMD's sign follows
    for at, level in enumerate(found.levels):
        cells = (_count(*own) for own in found.figures[:, at])
        yield found.column.level_title(level), *cells, *(ending if at == signed else ("", "", ""))


def _summaries(figures: np.ndarray, means: bool) -> Iterator[str]:
    """A line's cells, all with the same decimals. Each group has a mean, an SD and quartiles."""
    shown = figures[:, :2] if means else figures[:, [3, 2, 4]]
    spread = figures[0, 1] if means else (figures[0, 4] - figures[0, 2]) or figures[0, 1]
    decimals = math.ceil(math.log10(_STEPS / spread)) if spread > 0 else _MOST_DECIMALS
    known, decimals = shown[np.isfinite(shown[:, 0])], max(0, decimals)
    if not (means or decimals) and _is_exact(known[:, 0], 1):  # a median of 73.5 stays so
        decimals = 1
    decimals = next(n for n in range(decimals + 1) if _is_exact(known.round(decimals), n))
    for own in shown:
        middle, *around = (number(value, decimals) for value in own)
        yield (
            WITHHELD if np.isnan(own[0]) else f"{middle} ({around[0] if means else span(*around)})"
        )


def _is_exact(values: np.ndarray, decimals: int) -> bool:
    return np.allclose(values.round(decimals), values, rtol=1e-9, atol=0, equal_nan=True)


def _count(count: float, share: float) -> str:
    return WITHHELD if math.isnan(share) else f"{count:.0f} ({share_text(share)})"


def _caption(result: Result, groups: Groups, found: list[Characteristic]) -> Iterator[str]:
    if groups.wanted.means:
        yield tr("Mean (SD) for measurements; number (share of known values) for categories.")
    else:
        yield tr(
            "Median (quartiles) for measurements; number (share of known values) for categories."
        )
    if len(groups.names) > 2:
        yield tr("SMD: the largest standardised mean difference between two of the groups.")
    elif groups.names:
        yield tr("SMD: standardised mean difference, the second group minus the first.")
        if any(len(each.levels) > 1 for each in found):
            yield tr("That of two categories is for the second; that of more has no sign.")
    if not groups.counts_patients:
        yield tr("Patients with more rows count for more.")
    elif result.dataset.has_repeats:
        yield tr("Each patient counts once, with their mean value or commonest category.")
    if result.target.is_timed and any(one.column.name == result.target.column for one in found):
        yield tr("“{name}” is at the end of follow-up.", name=result.target.shown_name)
    yield _tests(found)
    yield small_counts_note()


def _tests(found: list[Characteristic]) -> str:
    users: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for each in found:
        if each.test:
            users[each.test.name, bool(each.levels)].append(each.column.shown_name)
    usual = {
        kind: max((key for key in users if key[1] == kind), key=lambda key: len(users[key]))
        for _, kind in users
    }
    named = (
        tr(key[0])
        if key == usual[key[1]]
        else tr("{test} (for {names})", test=tr(key[0]), names=quoted_list(names))
        for key, names in users.items()
    )
    tests = listing(dict.fromkeys(named))
    return tests and tr("Tests, not adjusted for their number: {tests}.", tests=tests)
