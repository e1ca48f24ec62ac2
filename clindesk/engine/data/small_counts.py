"""The one rule for small counts: nothing that is shared describes fewer than five patients.

A group is the patients who have some value, or some combination of values. One that is too small
is not named and has no figures of its own. A bare count, such as that of the missed cases or of the
empty cells, says nothing of who they are and is always given.
"""

import numpy as np

from clindesk.findings.definition import FEWEST_QUOTED
from clindesk.text import tr

FEWEST_PATIENTS = FEWEST_QUOTED
WITHHELD = "–"  # in a table's cell

Group = tuple[str, np.ndarray]  # a name, and a mask over the rows


def is_small(patients: np.ndarray) -> bool:
    """Whether a group is too small to describe, given the patient's number for each of its rows."""
    return len(np.unique(patients)) < FEWEST_PATIENTS


def allows_quartiles(patients: np.ndarray) -> bool:
    """Whether quartiles may be shown: each is the median of a half, and neither may be small."""
    return len(np.unique(patients)) >= 2 * FEWEST_PATIENTS


def common_values(values: np.ndarray, patients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values that may be named, in order, and how many patients have each."""
    held = np.unique(np.column_stack([values, patients])[~np.isnan(values)], axis=0)
    distinct, counts = np.unique(held[:, 0], return_counts=True)
    return distinct[counts >= FEWEST_PATIENTS], counts[counts >= FEWEST_PATIENTS]


def pooled(groups: list[Group], patients: np.ndarray) -> list[Group]:
    """The groups with small ones joined: a hidden one could be worked out from the totals."""
    groups = list(groups)
    while len(groups) > 1:
        sizes = [len(np.unique(patients[inside])) for _, inside in groups]
        if min(sizes) >= FEWEST_PATIENTS:
            break
        first, second = sorted(np.argsort(sizes, kind="stable")[:2])
        (name, inside), (other, also) = groups[first], groups.pop(second)
        groups[first] = f"{name} + {other}", inside | also
    return groups


def withheld(groups: np.ndarray, patients: np.ndarray, fewest: int = FEWEST_PATIENTS) -> np.ndarray:
    """The groups that may have no figures of their own, given each row's group or -1 for none.

    They are the small ones and, until they hold `fewest` patients together, the next smallest: the
    totals less the other groups would give a lone one away.
    """
    pairs = np.unique(np.column_stack([groups, patients])[groups >= 0], axis=0)
    numbers, sizes = np.unique(pairs[:, 0], return_counts=True)
    order, count = numbers[np.argsort(sizes, kind="stable")], np.count_nonzero(sizes < fewest)
    if count and len(np.unique(patients[np.isin(groups, order[:count])])) < fewest:
        count += 1
    return order[:count]


def small_counts_note() -> str:
    """The note on small groups, for the caption of any table that the rule may have touched."""
    return tr(
        "To protect patients, a group of fewer than {least} is not named, and a dash stands for "
        "its figures.",
        least=FEWEST_PATIENTS,
    )
