"""Telling measurements and categories from identifiers and free text."""

import re

import numpy as np

from clindesk.tables.parsing import words
from clindesk.tables.parsing.units import stated_unit
from clindesk.tables.table import Kind

_PADDED = re.compile(r"\0(0\d+)(?=\0)")
_FRACTION = re.compile(r"[.,]\d")
_SERIAL_CODE = re.compile(r"(\D+)\d+")
_CLOCK_TIME = re.compile(r"\d\d?:\d\d(:\d\d)?")
_PRESSURE = re.compile(r"(\d{2,3}) ?/ ?(\d{2,3})(?: ?mm ?hg)?", re.IGNORECASE)
_REDCAP_LABELS = ("Event Name", "Repeat Instrument", "Repeat Instance", "Data Access Group")
_MANY = 10  # more distinct values than a list of categories usually has
_FIRST_DAY, _LAST_DAY = 32874, 51135


def _named_as_identifier(named: frozenset[str], distinct: int, filled: int) -> bool:
    """Whether it is named as a code. With few values, "ID" or "patient" may well be a group."""
    if named & words.ID_WORDS and not named & words.MEASURE_WORDS:
        return distinct > 2 or distinct == filled
    about_a_person = named & words.PERSON_WORDS and not (
        named - words.PERSON_WORDS - words.NUMBERING_WORDS
    )
    return bool(about_a_person) and (distinct > 4 or distinct == filled > 2)


def are_codes(name: str, texts: list[str], unit: str) -> bool:
    """Whether the digits would lose something as numbers: leading zeros, or all but 15 of them."""
    joined = "\0" + "\0".join(texts) + "\0"
    measured = words.name_words(name) & words.MEASURE_WORDS or stated_unit(name, unit)
    if measured or _FRACTION.search(joined):
        return False
    padded = _PADDED.findall(joined)
    if padded and (10 * len(padded) >= len(texts) or max(map(len, padded)) > 3):
        return True
    return max(map(len, texts), default=0) > 15 and any(
        len(text) > 15 and text.isdigit() for text in texts
    )


def vary_as_measurements(name: str, values: np.ndarray) -> bool:
    """Whether padded numbers are small, many and repeat by chance, which codes do not.

    Codes are unique, or fill their range, or come in runs as a patient's visits do.
    """
    named = words.name_words(name) & (words.ID_WORDS | words.PERSON_WORDS | words.SERIAL_WORDS)
    distinct = len(np.unique(values))
    if named or not _MANY < distinct < 0.95 * len(values) or values.max() >= 1000:
        return False
    fill_their_range = values.min() <= 1 and distinct >= 0.95 * values.max()
    in_runs = np.count_nonzero(np.diff(values)) <= (distinct + len(values)) / 2
    return not (fill_their_range or in_runs)


def are_open_bands(exact: np.ndarray, bounds: np.ndarray, cells: int) -> bool:
    """Whether a few values with limits, such as 0, 1, 2 and >2, are the steps of a scale."""
    steps = len(np.unique(exact)) + len(np.unique(bounds))
    whole = not (np.append(exact, bounds) % 1).any()
    return steps <= _MANY and cells >= 2 * steps and (whole or bool(np.isin(bounds, exact).any()))


def kind_of_codes(name: str, distinct: int, filled: int) -> Kind:
    """A few codes that many rows share, such as 01, 02 and 03, stand for a centre or a stage."""
    shared = distinct <= _MANY and filled >= 4 * distinct
    named = _named_as_identifier(words.name_words(name), distinct, filled)
    return "category" if shared and not named else "identifier"


def is_redcap_export(names: list[str]) -> bool:
    """Whether the column names are REDCap's: its bookkeeping, or a status after each form."""
    statuses = [name for name in names if name.endswith("_complete")]
    framed = statuses[-1:] == names[-1:] and (len(statuses) > 1 or names[0].endswith("_id"))
    return framed or any(name.startswith("redcap_") for name in names)


def is_redcap_own(name: str, texts: list[str], values: np.ndarray, in_export: bool) -> bool:
    """Whether a column is REDCap's bookkeeping, or a form's status: 0, 1 and 2, or their labels."""
    if name.startswith("Complete?"):
        return set(texts) <= {"Complete", "Incomplete", "Unverified", ""}
    if name.endswith("_complete"):
        codes = set(values[~np.isnan(values)].tolist())
        return bool(codes) and codes <= {0, 1, 2} and (in_export or 2 in codes)
    return name.startswith("redcap_") or name in _REDCAP_LABELS


def are_pressures(levels: tuple[str, ...]) -> bool:
    """Whether they are like 139/89, but not an acuity of 20/40 or a case number such as 139/21."""
    pairs = filter(None, map(_PRESSURE.fullmatch, levels))
    return sum(30 <= int(pair[2]) < int(pair[1]) <= 300 for pair in pairs) > 0.7 * len(levels)


def numbers_identify(name: str, values: np.ndarray) -> bool:
    """Whether these numbers, in the file's order and with none missing, only name the rows."""
    named = words.name_words(name)
    start = values[:50].tolist()
    if len(set(start)) < len(start) and not named & (words.ID_WORDS | words.PERSON_WORDS):
        return False
    if not len(values) or (values != np.floor(values)).any() or values.min() < 0:
        return False
    ordered = np.sort(values)
    count, distinct = len(values), 1 + np.count_nonzero(ordered[1:] != ordered[:-1])
    if _named_as_identifier(named, int(distinct), count):
        return True
    if distinct < count or count < 5 or named & words.MEASURE_WORDS:
        return False
    low, high = ordered[0], ordered[-1]
    if _of_one_length(values) and (low >= 1e8 or (named & words.SERIAL_WORDS and count >= _MANY)):
        return True
    if named <= words.COUNTER_WORDS and (named or name == "#") and count >= _MANY:
        return True
    # A measurement with this range would have had some 15 pairs of equal values.
    if count**2 >= 30 * (high - low + 1):
        return True
    # No measurement fills a range of whole numbers without ever repeating one.
    dense = high - low + 1 <= 1.25 * count
    if dense and count >= (_MANY if low <= 1 else 30):
        return True
    counts_up = np.mean(np.diff(values) == 1) >= 0.9
    return bool(counts_up and (low <= 1 or count >= 30 or (low > 100 and low % 100 <= 1)))


def may_identify(name: str, values: np.ndarray) -> bool:
    """Whether whole numbers never repeat, and show one sign of being codes but not enough."""
    start = values[:50].tolist()
    if len(start) < _MANY or len(set(start)) < len(start) or (values % 1).any():
        return False
    named = words.name_words(name)
    if named & words.MEASURE_WORDS or stated_unit(name, "") or len(np.unique(values)) < len(values):
        return False
    in_order = bool((np.diff(values) > 0).all())
    return values.min() >= 0 and bool(
        named & words.SERIAL_WORDS or in_order or _of_one_length(values)
    )


def may_be_days(values: np.ndarray) -> bool:
    """Whether all are what a spreadsheet shows for dates of 1990 to 2039 that lost their format."""
    if len(values) < _MANY or not _FIRST_DAY <= values[0] <= _LAST_DAY:
        return False
    whole = not (values % 1).any() and (values % 10).any()
    return bool(whole and _FIRST_DAY <= values.min() < values.max() <= _LAST_DAY)


def _of_one_length(values: np.ndarray) -> bool:
    """Whether all have as many digits, five or more, and are not rounded as counts would be."""
    low, high = values.min(), values.max()
    return bool(low >= 1e4 and len(f"{low:.0f}") == len(f"{high:.0f}") and (values % 10).any())


def kind_of_text(name: str, levels: tuple[str, ...], filled: int) -> Kind:
    named, distinct = words.name_words(name), len(levels)
    if _named_as_identifier(named, distinct, filled):
        return "identifier"
    if are_pressures(levels):
        return "text"
    if (named and named <= words.NOTE_WORDS) or all(map(_CLOCK_TIME.fullmatch, levels)):
        return "text"
    spaces = sum(level.count(" ") for level in levels) / distinct
    if distinct > _MANY or distinct == filled > 4:
        prefixes = {code and code[1] for code in map(_SERIAL_CODE.fullmatch, levels)}
        if len(prefixes) == 1 and None not in prefixes and spaces <= 1:
            return "identifier"
    if distinct > _MANY and distinct > filled / 2:
        return "identifier" if spaces < 0.1 and distinct >= 0.9 * filled else "text"
    if distinct > 100 and distinct > filled / 20:
        return "text"
    sentences = spaces >= 3 and (distinct > 2 * _MANY or distinct > max(2, 0.8 * filled))
    return "text" if sentences else "category"
