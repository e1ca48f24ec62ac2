"""Which rows of two versions of a table are the same, and which of their cells differ.

A wrong pair would move a correction to another patient, so a row in doubt is left unpaired.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from clindesk.tables.parsing.words import level_key
from clindesk.tables.table import Column, Kind, Table, folded

UNPAIRED = -1

_UNCHANGED = 0.9  # the least chance that a cell of the same row is as it was
# Log odds that two rows are one, from their cells alone (Fellegi and Sunter's weights).
_AGAINST_ONE_CODE = -3.0  # below it, a code has been given to another patient
_BEYOND_DOUBT = 7.0  # above it, after allowing for all the pairs tried, no code is needed
_UNLIKELY_NEWCOMER = 4.0  # above it, after allowing for their number, no new row is alike by chance
_NEARLY_ALL = 0.9  # of the rows, which a key must tell apart
_MOSTLY_KEPT = 0.7  # of a column's values, unless it was rewritten
_MOST_TRIED = 40  # columns, to tell one patient's rows apart


@dataclass(frozen=True, eq=False)
class RowPairs:
    """The rows of an old table, found again in a new one."""

    found: np.ndarray  # old rows: the position in the new table, or UNPAIRED
    changed: dict[str, np.ndarray]  # by the old name of a column in both: old rows, as a mask
    keys: tuple[str, ...]  # the columns that told rows apart; none if content alone did
    certain: np.ndarray  # old rows: marked, and paired beyond doubt
    interchangeable: np.ndarray  # old rows: marked, and paired with itself or a perfect copy


def pair_rows(
    old: Table, new: Table, patient_columns: Collection[str] = (), marked: Collection[int] = ()
) -> RowPairs:
    """Pairs rows that are alike throughout, then those with one code, then those one cell apart.

    If only some of several identical rows are left, those `marked`, by position, count as gone.
    Their pairs are also put to a stricter test.
    """
    columns = [column for column in old.columns if new.find(column.name)]
    if not columns:
        nobody = np.zeros(len(old), bool)
        return RowPairs(np.full(len(old), UNPAIRED), {}, (), nobody, nobody)
    names = np.array([column.name for column in columns], object)
    cells = np.array([_codes(column, new.column(column.name)) for column in columns])
    identifies = np.array(
        [
            column.name in patient_columns
            or "identifier" in (column.kind, new.column(column.name).kind)
            for column in columns
        ]
    )
    content = ~identifies & ~_rewritten(cells, identifies, len(old))
    moved = _renumbered(cells, identifies, content, len(old))
    used = content | (identifies & ~moved)
    pairing = _Pairing(cells[used], len(old))
    pairing.by_content(np.isin(np.arange(len(old)), list(marked)))
    kinds = [column.kind for column, use in zip(columns, used, strict=True) if use]
    keys = list(_keys(pairing, identifies[used], kinds))
    for key in keys:
        pairing.by_key(key)
    pairing.by_all_but_one(np.flatnonzero(~identifies[used]))

    found = pairing.found
    differs = (cells[:, : len(old)] != cells[:, len(old) + found]) & (found != UNPAIRED)
    scrutiny = _Scrutiny(pairing, identifies[used], _unshared(old, new, set(names[used | moved])))
    verdicts = np.zeros((2, len(old)), bool)
    for row in marked:
        verdicts[:, row] = scrutiny.verdict(row)
    return RowPairs(
        found,
        dict(zip(names[~moved].tolist(), differs[~moved], strict=True)),
        tuple(dict.fromkeys(names[used][at] for key in keys for at in key)),
        *verdicts,
    )


def _codes(old: Column, new: Column) -> np.ndarray:
    """The old cells and then the new, as numbers that are equal where they are. Empty is 0."""
    if old.kind == new.kind == "number" and not old.unreadable_texts + new.unreadable_texts:
        values = np.append(old.values, new.values)
        # A workbook and its CSV differ in the last digits.
        fraction, exponent = np.frexp(values)
        values = np.ldexp(np.round(fraction, 13), exponent)
        return np.where(np.isnan(values), 0, np.unique(values, return_inverse=True)[1] + 1)
    known = {"": 0}

    def coded(texts: tuple[str, ...]) -> list[int]:
        return [known.setdefault(level_key(text), len(known)) for text in texts]

    parts = []
    for column in (old, new):
        labels, positions = column.as_classes()
        part = np.array([*coded(labels), 0])[positions]
        part[column.unreadable_rows] = coded(column.unreadable_texts)
        parts.append(part)
    return np.concatenate(parts)


def _prints(cells: np.ndarray) -> np.ndarray:
    """Columns × rows, mixed so that the sum over any columns fingerprints a row's cells there."""
    salt = np.random.default_rng(0).integers(2**63, size=(len(cells), 1), dtype=np.uint64)
    mixed: np.ndarray = cells.astype(np.uint64) + salt
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def _rewritten(cells: np.ndarray, identifies: np.ndarray, count: int) -> np.ndarray:
    """Columns: whether it has new values throughout, as in another unit, and so cannot pair rows.

    If most of what tells rows apart is new, these are other patients, and no column is excused.
    """
    kept, variety = np.ones(len(cells)), np.zeros(len(cells))
    for at in np.flatnonzero(~identifies):
        before, after = (
            np.bincount(side, minlength=cells[at].max() + 1)
            for side in np.split(cells[at], [count])
        )
        kept[at] = np.minimum(before, after).sum() / min(before.sum(), after.sum())
        variety[at] = np.log(np.count_nonzero(before))
    rewritten = kept < _MOSTLY_KEPT
    return rewritten & (variety[rewritten].sum() < variety.sum() / 2)


def _renumbered(
    cells: np.ndarray, identifies: np.ndarray, compared: np.ndarray, count: int
) -> np.ndarray:
    """Columns: whether its codes have moved to other rows, as a row counter's do."""
    moved = np.zeros(len(cells), bool)
    if not compared.any():
        return moved
    content = _prints(cells[compared]).sum(axis=0)
    for at in np.flatnonzero(identifies):
        codes = cells[at]
        whole = content * np.uint64(3) + _prints(cells[at : at + 1])[0]
        before = ~np.isin(whole[:count], whole[count:])
        after = ~np.isin(whole[count:], whole[:count]) & np.isin(codes[count:], codes[:count])
        twins = np.isin(content[:count][before], content[count:][after]).sum()
        moved[at] = twins > before.sum() / 3
    return moved


class _Pairing:
    def __init__(self, cells: np.ndarray, count: int) -> None:
        """`cells` is columns × rows: the `count` old rows, and then the new."""
        self.cells, self.count = cells, count
        self.prints = _prints(cells)
        self.shares = [np.bincount(codes) / (np.count_nonzero(codes) or 1) for codes in cells]
        self.found = np.full(count, UNPAIRED)
        self.free = np.ones(cells.shape[1], bool)

    def by_content(self, marked: np.ndarray) -> None:
        whole = self.prints.sum(axis=0).tolist()
        twins: dict[int, tuple[list[int], list[int]]] = {}
        for row, fingerprint in enumerate(whole):
            twins.setdefault(fingerprint, ([], []))[row >= self.count].append(row)
        pairs: list[tuple[int, int]] = []
        for before, after in twins.values():
            if len(before) > len(after):
                before.sort(key=marked.item)
            pairs += zip(before, after, strict=False)
        self._pair(*np.array(pairs, int).reshape(-1, 2).T)

    def by_key(self, key: list[int]) -> None:
        before, after = self._lone(self.prints[key].sum(axis=0), self._filled(key))
        others = np.delete(np.arange(len(self.cells)), key)
        same = self.log_odds(before, after, others) > _AGAINST_ONE_CODE
        self._pair(before[same], after[same])

    def by_all_but_one(self, columns: np.ndarray) -> None:
        whole = self.prints.sum(axis=0)
        tried = self.free[: self.count].sum() * self.free[self.count :].sum()
        if not tried or not len(columns):
            return
        before, after = np.hstack(
            [self._lone(whole - self.prints[at], self.free) for at in columns]
        )
        odds = self.log_odds(before, after, np.arange(len(self.cells)))
        sure = _occurs_once(before) & _occurs_once(after) & (odds > _BEYOND_DOUBT + np.log(tried))
        self._pair(before[sure], after[sure])

    def tells_apart(self, key: list[int]) -> bool:
        prints, filled = self.prints[key].sum(axis=0), self._filled(key)
        sides = zip(np.split(prints, [self.count]), np.split(filled, [self.count]), strict=True)
        return all(
            has.any() and _occurs_once(side[has]).mean() >= _NEARLY_ALL for side, has in sides
        )

    def _filled(self, key: list[int]) -> np.ndarray:
        return np.asarray(self.cells[key].all(axis=0))

    def _lone(self, prints: np.ndarray, among: np.ndarray) -> np.ndarray:
        """2 × pairs: the free old and new rows that share a fingerprint with no other row."""
        sides = np.split(np.flatnonzero(among), [among[: self.count].sum()])
        before, after = (rows[_occurs_once(prints[rows])] for rows in sides)
        _, first, second = np.intersect1d(prints[before], prints[after], return_indices=True)
        pairs = np.array([before[first], after[second]])
        return pairs[:, self.free[pairs].all(axis=0)]

    def log_odds(self, before: np.ndarray, after: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Log odds that rows are a pair: cells that agree count by their rarity, empty ones not."""
        odds = np.zeros(len(before))
        for at in columns if len(before) else ():
            codes = self.cells[at]
            filled, agree = (codes[before] > 0) & (codes[after] > 0), codes[before] == codes[after]
            chance = np.clip(self.shares[at][codes[before]], 1e-9, _UNCHANGED)
            ratio = np.where(agree, _UNCHANGED / chance, (1 - _UNCHANGED) / (1 - chance))
            odds += filled * np.log(ratio)
        return odds

    def _pair(self, before: np.ndarray, after: np.ndarray) -> None:
        self.found[before] = after - self.count
        self.free[before] = self.free[after] = False


def _unshared(old: Table, new: Table, compared: set[str]) -> np.ndarray:
    """The old rows and then the new: fingerprints of their cells in the columns not compared."""
    known = set(map(folded, compared))

    def prints(table: Table) -> np.ndarray:
        codes = [c.as_classes()[1] + 1 for c in table.columns if folded(c.name) not in known]
        return _prints(np.array(codes, int).reshape(-1, len(table))).sum(axis=0)

    return np.append(prints(old), prints(new))


class _Scrutiny:
    """Whether a pair is sure enough to carry a correction. A row's number is no evidence."""

    def __init__(self, pairing: _Pairing, identifies: np.ndarray, unshared: np.ndarray) -> None:
        self.pairing, self.unshared, count = pairing, unshared, pairing.count
        old = pairing.cells[:, :count]
        # Codes that rise down the rows may be handed out afresh, to whoever stands there.
        counts_rows = identifies & (np.diff(old, axis=1) > 0).all(axis=1)
        self.codes, self.counters = np.flatnonzero(identifies & ~counts_rows), counts_rows.any()
        self.content = np.flatnonzero(~identifies)
        self.prints = pairing.prints[~counts_rows].sum(axis=0)
        self.whole = pairing.prints.sum(axis=0)
        paired = pairing.found[pairing.found != UNPAIRED]
        self.in_order = bool((np.diff(paired) > 0).all())
        unchanged = np.intersect1d(self.whole[:count], self.whole[count:])
        altered = np.flatnonzero(~np.isin(self.whole, unchanged))
        self.altered = altered[altered < count], altered[altered >= count]
        self.newcomers = int(pairing.free[count:].sum())

    def verdict(self, row: int) -> tuple[bool, bool]:
        """Whether its pair is that very row, and whether it is at least a perfect copy."""
        count, found = self.pairing.count, self.pairing.found
        if found[row] == UNPAIRED:
            return False, False
        pair = count + found[row]
        if self.whole[row] != self.whole[pair]:
            return (self._is_edited(row, pair),) * 2
        before, after = map(np.flatnonzero, np.split(self.prints == self.prints[row], [count]))
        if len(before) == len(after) == 1:
            return (self._is_no_lookalike(row, pair),) * 2
        stayed = found[before] != UNPAIRED
        stayed &= self.whole[before] == self.whole[count + found[before]]
        if self.counters:
            return (bool(stayed.all()),) * 2
        copies = all(len(set(self.unshared[twins])) == 1 for twins in (before, count + after))
        return copies and self.in_order and len(before) == len(after), copies

    def _odds(self, before: np.ndarray | int, after: np.ndarray | int) -> np.ndarray:
        old, new = np.broadcast_arrays(np.atleast_1d(before), after)
        return self.pairing.log_odds(old, new, self.content)

    def _has_its_code(self, row: int, pair: int) -> bool:
        own, other = self.pairing.cells[self.codes, row], self.pairing.cells[self.codes, pair]
        return bool(((own == other) & (own > 0)).any())

    def _is_edited(self, row: int, pair: int) -> bool:
        """Whether it is one row, edited: other cells speak for this pair more than for any."""
        odds, coded = self._odds(row, pair)[0], self._has_its_code(row, pair)
        if odds <= (0 if coded else _BEYOND_DOUBT):
            return False
        before, after = self.altered
        rivals = self._odds(before[before != row], pair), self._odds(row, after[after != pair])
        return bool((np.concatenate(rivals) < odds + coded * _BEYOND_DOUBT).all())

    def _is_no_lookalike(self, row: int, pair: int) -> bool:
        """Whether it is one patient: with few columns, a new one may match one who has gone."""
        if self.counters or self._has_its_code(row, pair):
            return True
        found, count = self.pairing.found, self.pairing.count
        changes = self.newcomers + int((found == UNPAIRED).sum())
        follows = row > 0 and found[row - 1] == found[row] - 1 != UNPAIRED
        leads = row + 1 < count and found[row + 1] == found[row] + 1
        if not changes or (follows and leads) or (self.in_order and row + 1 < count):
            return True
        return bool(self._odds(row, pair)[0] > _UNLIKELY_NEWCOMER + np.log(changes))


def _occurs_once(values: np.ndarray) -> np.ndarray:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[which] == 1


def _keys(pairing: _Pairing, identifies: np.ndarray, kinds: list[Kind]) -> Iterator[list[int]]:
    """Each identifier that tells rows apart, alone or with a date, or else a visit's number."""
    variety = pairing.cells.max(axis=1, initial=0)
    seconds = sorted(range(len(kinds)), key=lambda at: (kinds[at] != "date", variety[at]))
    for at in np.flatnonzero(identifies).tolist():
        tried = [[at], *([at, second] for second in seconds[:_MOST_TRIED] if second != at)]
        if key := next(filter(pairing.tells_apart, tried), None):
            yield key
