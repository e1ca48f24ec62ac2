"""All the markers of a run."""

from functools import cached_property

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.metrics.comparisons import Comparison
from clindesk.engine.resampling.splits import Splits
from clindesk.engine.results.markers.combination import Combination, combination
from clindesk.engine.results.markers.marker import Marker
from clindesk.engine.results.markers.pairs import YesNoPair, delong_pairs, yes_no_pairs
from clindesk.engine.results.markers.setting import Setting
from clindesk.engine.spec.plan import Plan
from clindesk.tables.table import Table


class Panel:
    """A result's tests and markers, with each figure worked out when first asked for."""

    def __init__(self, table: Table, dataset: Dataset, plan: Plan, splits: Splits) -> None:
        self.setting = Setting(dataset, plan, splits)
        self.by_key = {s.key: Marker(table, self.setting, s) for s in plan.roles.existing_scores}
        self.markers = tuple(self.by_key.values())

    @cached_property
    def best(self) -> Marker:
        """The marker with the highest AUC."""
        return max(self.markers, key=lambda marker: (marker.auc.value >= 0, marker.auc.value))

    @cached_property
    def pairs(self) -> list[Comparison]:
        return delong_pairs(self.markers)

    @cached_property
    def yes_no_pairs(self) -> list[YesNoPair]:
        return yes_no_pairs(self.markers)

    @cached_property
    def combination(self) -> Combination | None:
        return combination(self.markers)
