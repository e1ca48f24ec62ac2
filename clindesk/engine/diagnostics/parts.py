"""What each diagnostic leaves in a result."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Diagnostic:
    key: str  # the classifier that it is about
