"""Which column is the outcome and which class is the case, and whether the table really says so.

A word list can only rank the candidates. To be sure takes evidence that leaves no other reading.
"""

import re
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.proposals.follow_up import ALIVE_WORDS, reads_as_censored, reads_as_death
from clindesk.tables.parsing.words import LOST, NO_OUTCOME, SYNONYMS, level_key, name_words
from clindesk.tables.table import Column

_ROLES = frozenset("outcome esito target endpoint y".split())
_EVENTS = frozenset("death died dead decesso deceduto mortality relapse rel recidiva".split())
# Predictors have these too: "marital status", "NYHA class", "previous disease".
_VAGUE = frozenset(
    "class classe label diagnosis diagnosi disease malattia status stato event evento response "
    "risposta result".split()
)
_CASES = frozenset(
    "case caso disease diseased ill sick malato malata malignant maligno maligna tumour tumor "
    "tumore cancer dead died death deceased morto morta deceduto deceduta poor bad sfavorevole "
    "abnormal patologico relapse recidiva event evento".split()
)
_CONTROLS = frozenset(
    "control controllo healthy sano sana benign benigno benigna normal normale alive vivo viva "
    "survived survivor survival sopravvissuto good favorevole censored censurato".split()
)
_CENSORING_FLAGS = frozenset("cnsr cens censor censored censoring censura censurato".split())
_YES = SYNONYMS[0] | SYNONYMS[4] | {"1", "positiva", "present", "presente"}
_NO = SYNONYMS[1] | SYNONYMS[5] | {"0", "negativa", "absent", "assente"}
# Which end is the bad one depends on what was measured.
_HIGH, _LOW = frozenset(("high", "alto")), frozenset(("low", "basso"))
_NEGATIONS = frozenset("no not non none without senza free".split())


@dataclass(frozen=True)
class Guess:
    name: str  # of the column or the class
    sure: bool


def guess_outcome(candidates: list[Column], last: Column) -> Guess:
    """The likeliest outcome, which is sure only if no other candidate is named like one.

    It must also be made for the purpose, be called the outcome, or come last under such a name.
    """

    def merit(column: Column) -> tuple[bool, ...]:
        words = _name(column)
        return (
            bool(column.source),
            column.missing < len(column.values) / 2,
            bool(words) and words <= _ROLES,
            bool(words & (_ROLES - {"y"} | _EVENTS)) or _has_an_outcomes_name(column),
            column is last,
            bool(words & _VAGUE),
            len(column.as_classes()[0]) == 2,
        )

    best = max(reversed(candidates), key=merit)
    made, filled, called_so, *_ = merit(best)
    signs = _ROLES - {"y"} | _EVENTS | (frozenset() if called_so else _VAGUE)
    rivals = [
        c for c in candidates if c is not best and (c.source or (not made and _name(c) & signs))
    ]
    evident = made or called_so or (best is last and _has_an_outcomes_name(best))
    return Guess(best.name, evident and filled and not rivals)


def _name(column: Column) -> frozenset[str]:
    """The words of its name, without a unit or a key to the codes, such as "(Y/N)"."""
    return name_words(re.sub(r"[(\[].*|(?i:\by/n\b)", "", column.name))


def _has_an_outcomes_name(column: Column) -> bool:
    words = _name(column)
    return bool(words) and words <= _ROLES | _EVENTS | _VAGUE


def unknown_classes(labels: tuple[str, ...]) -> list[str]:
    """Classes such as "lost", or a 9 beside 0 and 1, which usually stand for "not known"."""
    codes = {label for label in labels if re.fullmatch(r"-?9+|-1|88+|77+", label)}
    if any(label.isdigit() and label not in set("012345") for label in set(labels) - codes):
        codes.clear()
    found = [
        label
        for label in labels
        if label in codes or level_key(label) in NO_OUTCOME or LOST.fullmatch(level_key(label))
    ]
    return found if len(labels) - len(found) > 1 else []


def guess_positive(outcome: Column) -> Guess:
    """The class that reads like the disease; else the higher of two codes; else the rarest."""
    labels, codes = outcome.as_classes()
    counts = dict(zip(labels, np.bincount(codes[codes >= 0]).tolist(), strict=True))
    unknown = unknown_classes(labels)
    known = [label for label in labels if label not in unknown]
    if not known:
        return Guess("", False)
    if [label[:2] for label in known] == ["0:", "1:"]:  # as cBioPortal writes a status
        return Guess(known[1], True)
    if name_words(outcome.name) & _CENSORING_FLAGS and len(known) == 2:
        # Some mark the censored with 1, and others the event.
        return Guess(next((c for c in known if level_key(c) in _NO), known[0]), False)
    # Where "yes" is good news, as under "survived", some would detect it and some its absence.
    good_news = bool(name_words(outcome.name) & _CONTROLS or _name(outcome) & _NEGATIONS)
    for case, other in (known, known[::-1]) if len(known) == 2 else ():
        if _are_opposites(level_key(case), level_key(other)):
            return Guess(case, not (good_news and level_key(case) in _YES))
    if outcome.kind == "number" or outcome.source:
        return Guess(known[-1], False)
    ends = [c for c in known if not (reads_as_censored(c) or name_words(c) & ALIVE_WORDS)]
    if ends and (len(ends) < len(known) > 2 or any(map(reads_as_censored, known))):
        # Of several ends, death usually only competes.
        known = [
            label for label in ends if not reads_as_death(label) and _leaning(label, ends) >= 0
        ] or ends
    return Guess(max(reversed(known), key=lambda c: (_leaning(c, known), -counts[c])), False)


def _are_opposites(case: str, other: str) -> bool:
    """Whether whole labels are opposites: a word within one may be negated by the rest."""
    if case in _YES:
        return other in _NO
    if case in _CASES:
        return other in _CONTROLS or _negates(other, case)
    return other in _CONTROLS and _negates(case, other)


def _negates(label: str, other: str) -> bool:
    return bool(re.fullmatch(rf"no[nt]?[\s_-]?{re.escape(other)}", label))


def _leaning(label: str, others: list[str]) -> int:
    """Above 0 if it reads like the disease, and below if like its absence."""
    key = level_key(label)
    words = set(re.split(r"[\s_.:/()]+|(?<=\w)-", key))
    # In "alive without disease", it is the disease that is denied.
    negated = bool(words & _NEGATIONS) and key.split(" ")[0] not in ALIVE_WORDS
    for other in map(level_key, others):
        if _negates(key, other):
            words, negated = {other}, True
    words -= _NEGATIONS
    if words & (_CONTROLS | ALIVE_WORDS | _NO | _LOW):
        return 2 if negated and words & _CONTROLS else -2
    return -1 if negated else int(bool(words & (_CASES | _YES | _HIGH)))
