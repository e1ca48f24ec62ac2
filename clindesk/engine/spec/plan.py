"""What to run: the columns' roles, the classifiers and the validation scheme."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from clindesk.engine.data.roles import Roles
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.parameters import Value
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.validation import (
    Validation,
)
from clindesk.engine.spec.search_kinds import GRID, NO_SEARCH, Search
from clindesk.findings import Finding

SELECTION = "selection"  # the key of the nested choice, beside the classifiers' keys
BEST_OF_ALL = "best-of-all"  # the key of the default permutation test
PERMUTATION = "permutation"  # the key under which a failed permutation test is reported
DEFAULT_SHUFFLES = 999
AUC_MARGIN = 0.02


@dataclass(frozen=True)
class Options:
    """Steps that come before every classifier, fitted inside each fold."""

    select: int | None = None
    pca: int | None = None
    balance: bool = False
    select_as_short: bool = False  # `select` keeps the short model's choice, not ANOVA's
    required: tuple[str, ...] = ()  # predictors that a short model must keep
    forbidden: tuple[str, ...] = ()  # and those that it may not


@dataclass(frozen=True)
class ClassifierSpec:
    """A classifier in the comparison."""

    key: str
    settings: Mapping[str, Value] = field(default_factory=dict)  # the rest take their defaults
    # None is the default space, less what `settings` fixes. It may also name `select` and `pca`.
    space: Mapping[str, tuple[Value, ...]] | None = None


@dataclass(frozen=True)
class Plan:
    """All that decides what a run finds."""

    roles: Roles
    classifiers: tuple[ClassifierSpec, ...]
    validation: Validation = field(default_factory=Validation)
    options: Options = Options()
    search: Search = NO_SEARCH
    draws: int = 20  # candidates in a random search
    metric: str = "auc"  # ranks and compares the classifiers
    threshold: float = 0.5
    permutations: int = 0  # shuffles through the whole procedure
    tune_by: str = "log_loss"  # ranks a search's candidates; unlike AUC, it heeds the risks' scale
    margin: float | None = None  # how far behind the best a simpler classifier may be; None: usual
    curves_by: tuple[str, ...] = field(default=(), kw_only=True)  # columns; they change no fit
    expected_auc: float = 0.8  # what the sample size is judged for
    propose_threshold: bool = False  # `complete_plan` then suits `threshold` to the outcome
    as_is: tuple[str, ...] = ()  # findings that are neither mended nor asked about; see `waivers`
    mended: tuple[Finding, ...] = ()  # those whose mends are in force

    @property
    def markers_only(self) -> bool:
        """Whether it judges tests and markers with no classifier, so that no model comes of it."""
        return bool(self.roles.existing_scores) and not self.classifiers

    @property
    def usual_margin(self) -> float:
        return AUC_MARGIN if METRICS[self.metric].ranks_within_folds else 0.0

    def balances(self, key: str) -> bool:
        """Whether that competitor is fitted with class weights: some cannot take them."""
        return self.options.balance and (
            key not in CLASSIFIERS or CLASSIFIERS[key].traits.takes_weights
        )

    def tunes(self, key: str) -> bool:
        """Whether that classifier's search space is used."""
        return self.search.tunes or CLASSIFIERS[key].traits.always_tuned

    @property
    def tunes_any(self) -> bool:
        return any(self.tunes(spec.key) for spec in self.classifiers)

    @property
    def search_used(self) -> Search:
        """The search used by the classifiers that are tuned."""
        return self.search if self.search.tunes else GRID

    def spec(self, key: str) -> ClassifierSpec:
        return next(spec for spec in self.classifiers if spec.key == key)


def default_classifiers(timed: bool = False) -> tuple[ClassifierSpec, ...]:
    """The classifiers ticked at first, for an outcome with follow-up times, or one without."""
    usual = (one for one in CLASSIFIERS.values() if one.by_default or one.traits.learns_from_times)
    return tuple(ClassifierSpec(one.key) for one in usual if not one.objection(timed))
