"""Brings the records of an older format up to the present one, before they are decoded.

A migration sees tags and JSON values only, so no change to the code's classes can break it.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from clindesk.store.archive import FORMAT_VERSION

# Takes a record's fields and the file's arrays, and gives the next version's fields.
Migration = Callable[[dict[str, Any], Sequence[np.ndarray]], dict[str, Any]]

# By the version that they start from, then by tag.
_MIGRATIONS: dict[int, dict[str, Migration]] = {1: {}}


def migrated(records: list[Any], arrays: Sequence[np.ndarray], version: int) -> list[Any]:
    """The records of a file of that `version`, as the present version would hold them."""
    for older in range(version, FORMAT_VERSION):
        for record in records:
            if migration := _MIGRATIONS[older].get(record["class"]):
                record["fields"] = migration(record["fields"], arrays)
    return records
