"""What to run: the columns' roles, the classifiers and the validation scheme."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from clindesk.engine.classifiers.base import Value
from clindesk.text import mark

Scheme = Literal["stratified", "kfold", "loo", "holdout"]
SearchKind = Literal["none", "grid", "random", "halving-grid", "halving-random"]

SCHEMES: dict[Scheme, str] = {
    "stratified": mark("Stratified k-fold"),
    "kfold": mark("Plain k-fold"),
    "loo": mark("Leave-one-out"),
    "holdout": mark("Hold-out"),
}
SCHEME_HELP: dict[Scheme, str] = {
    "stratified": mark(
        "Patients are dealt into k folds, each with the same mix of classes. Each fold in turn is "
        "tested by a model that learnt from the others. The usual choice."
    ),
    "kfold": mark("The same, but dealt without looking at the outcome, so the mix varies."),
    "loo": mark(
        "Each patient in turn is tested by a model that learnt from all the others. Slow, and no "
        "more reliable than repeated k-fold."
    ),
    "holdout": mark(
        "One part of the patients is set aside and tested once. Quick, but only precise with "
        "thousands of patients."
    ),
}
SEARCHES: dict[SearchKind, str] = {
    "none": mark("No search"),
    "grid": mark("Grid search"),
    "random": mark("Random search"),
    "halving-grid": mark("Successive halving over a grid"),
    "halving-random": mark("Successive halving over random draws"),
}

SELECTION = "selection"  # the key of the nested choice, beside the classifiers' keys
PERMUTATION = "permutation"  # the key under which a failed permutation test is reported
DEFAULT_FOLDS = 10
DEFAULT_SHUFFLES = 999


@dataclass(frozen=True)
class Marker:
    """An existing score that competes with the classifiers."""

    column: str
    low_is_risk: bool = False

    @property
    def key(self) -> str:
        return f"score:{self.column}"


@dataclass(frozen=True)
class Roles:
    outcome: str
    positive: str
    predictors: tuple[str, ...]
    group: str | None = None
    markers: tuple[Marker, ...] = ()


@dataclass(frozen=True)
class Validation:
    scheme: Scheme = "stratified"
    folds: int = DEFAULT_FOLDS
    repeats: int = 3
    test_share: float = 0.25  # of a hold-out
    inner_folds: int = 3
    seed: int = 0


@dataclass(frozen=True)
class Options:
    """Steps that come before every classifier, fitted inside each fold."""

    select: int | None = None
    pca: int | None = None
    balance: bool = False


@dataclass(frozen=True)
class Entry:
    """A classifier in the comparison."""

    key: str
    settings: Mapping[str, Value] = field(default_factory=dict)  # the rest take their defaults
    # None is the default space, less what `settings` fixes. It may also name `select` and `pca`.
    space: Mapping[str, tuple[Value, ...]] | None = None


@dataclass(frozen=True)
class Plan:
    roles: Roles
    entries: tuple[Entry, ...]
    validation: Validation = Validation()
    options: Options = Options()
    search: SearchKind = "none"
    draws: int = 20  # candidates in a random search
    metric: str = "auc"
    threshold: float = 0.5
    permutations: int = 0

    def entry(self, key: str) -> Entry:
        return next(entry for entry in self.entries if entry.key == key)
