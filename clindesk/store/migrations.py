"""Brings the records of an older format up to the present one, before they are decoded.

A migration sees tags and JSON values only, so no change to the code's classes can break it.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from clindesk.store.archive import FORMAT_VERSION

Fields = dict[str, Any]


class Stored(NamedTuple):
    """What a record's fields may point to."""

    records: Sequence[Any]
    arrays: Sequence[np.ndarray]


# Gives a record's fields as the next version holds them.
Migration = Callable[[Fields, Stored], Fields]


def _record(tag: str, **fields: Any) -> dict[str, Any]:
    return {"record": {"class": tag, "fields": fields}}


def _scheme_with_its_settings(fields: Fields, file: Stored) -> Fields:
    key = fields.pop("scheme")
    given = {name: fields.pop(name) for name in ("folds", "repeats", "test_share")}
    own = {"holdout": ("test_share",), "loo": ()}.get(key, ("folds", "repeats"))
    return fields | {"scheme": _record(f"scheme:{key}", **{name: given[name] for name in own})}


def _terms_from_arrays(fields: Fields, file: Stored) -> Fields:
    source, level = (
        file.arrays[fields.pop(name)["array"]].tolist() for name in ("source", "level")
    )
    terms = [
        _record("Number", predictor=at)
        if mark < 0
        else _record("Category", predictor=at, level=mark)
        for at, mark in zip(source, level, strict=True)
    ]
    return fields | {"terms": terms}


def _one_metric_and_no_margin(fields: Fields, file: Stored) -> Fields:
    """Tunes by the plan's metric, with no margin, so that running it again gives what was saved."""
    return fields | {"tune_by": fields["metric"], "margin": 0.0}


def _scores_filled(fields: Fields, file: Stored) -> Fields:
    """Keeps a score's empty cells filled, so that its figures stay those that were reported."""
    return fields | {"scores_filled": True}


def _says_that_score_was_filled(fields: Fields, file: Stored) -> Fields:
    if fields["code"] == "missing-score":
        fields["details"]["pairs"].append(["filled", True])
    return fields


def _one_censoring_curve(fields: Fields, file: Stored) -> Fields:
    """Keeps one censoring curve, and so a run's figures. `Study.for_new_runs` clears it."""
    return fields | {"one_curve": True}


def _leaves_as_counted(fields: Fields, file: Stored) -> Fields:
    """Keeps a tree's leaves as counted, so that running it again gives what was saved.

    A tree that was run lists every setting. One that was only set up takes the present default.
    """
    every = {"criterion", "max_depth", "min_samples_leaf", "min_samples_split"}
    if fields["key"] == "tree" and every <= dict(fields["settings"]["pairs"]).keys():
        fields["settings"]["pairs"].append(["prior", 0])
    return fields


def _plain_regression(fields: Fields, file: Stored) -> Fields:
    """Pins logistic and Cox regression's settings, so they run as they did, in a search too."""
    if fields["key"] not in ("logistic", "cox"):
        return fields
    settings = dict(fields["settings"]["pairs"])
    if fields.get("space", ()) is None and "C" not in settings:
        fields["space"] = {"pairs": [["C", [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0]]]}
    settings = {"C": 1.0, **settings, "shapes": "straight"}
    return fields | {"settings": {"pairs": [list(pair) for pair in settings.items()]}}


def _settings_as_they_were(fields: Fields, file: Stored) -> Fields:
    """Keeps the old settings of a classifier in a plan, or of a fitted one."""
    return _plain_regression(_leaves_as_counted(fields, file), file)


def _candidates_as_they_were(fields: Fields, file: Stored) -> Fields:
    """Gives what a search tried the same settings as the model that it chose."""
    key = file.records[fields["final"]["object"]]["fields"]["key"]
    tried = ({"key": key, "settings": each} for each in fields["candidates"])
    return fields | {
        "candidates": [_settings_as_they_were(each, file)["settings"] for each in tried]
    }


# By the version that they start from, then by tag.
_MIGRATIONS: dict[int, dict[str, Migration]] = {
    1: {
        "Validation": _scheme_with_its_settings,
        "Preparation": _terms_from_arrays,
        "Plan": _one_metric_and_no_margin,
        "Result": _scores_filled,
        "Finding": _says_that_score_was_filled,
    },
    2: {
        "Timing": _one_censoring_curve,
        "Entry": _settings_as_they_were,
        "Model": _settings_as_they_were,
        "Evaluation": _candidates_as_they_were,
    },
}


def migrated(records: list[Any], arrays: Sequence[np.ndarray], version: int) -> list[Any]:
    """The records of a file of that `version`, as the present version would hold them."""
    for older in range(version, FORMAT_VERSION):
        for record in records:
            if migration := _MIGRATIONS[older].get(record["class"]):
                record["fields"] = migration(record["fields"], Stored(records, arrays))
    return records
