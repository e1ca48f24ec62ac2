"""The results pages in the sidebar, and the tabs of each."""

from dataclasses import dataclass, replace

from clindesk.text import mark
from clindesk.ui.results.tabs import TABS, Tab
from clindesk.ui.session import Session

# The tabs that need no classifier
_UNFITTED = {
    "summary",
    "patients",
    "follow_up",
    "markers",
    "cutoffs",
    "ratios",
    "subgroups",
    "runs",
}
# The pages that then go by another title and contents
_OTHER_NAMES = {
    "measures": (mark("The tests"), mark("Cut-offs, comparisons")),
    "ratios": (mark("Ratios"), ""),
}


@dataclass(frozen=True)
class Page:
    title: str
    tab_keys: tuple[str, ...]
    contents: str = ""  # under its title, so that a figure can be found by name

    @property
    def key(self) -> str:
        return self.tab_keys[0]

    def tabs(self, session: Session) -> list[Tab]:
        """The tabs that apply to the run on show."""
        keys = (key for key in self.tab_keys if key in _UNFITTED or not _markers_only(session))
        return [tab for tab in map(tab_named, keys) if tab.applies(session)]

    def named_for(self, session: Session) -> "Page":
        """This page with the title and contents that suit the run on show."""
        if self.key not in _OTHER_NAMES or not _markers_only(session):
            return self
        title, contents = _OTHER_NAMES[self.key]
        return replace(self, title=title, contents=contents)


def _markers_only(session: Session) -> bool:
    return bool(session.displayed and session.displayed.result.plan.markers_only)


PAGES = (
    Page(mark("Summary"), ("summary",)),
    Page(mark("Patients"), ("patients", "follow_up"), mark("Table 1, flow diagram")),
    Page(
        mark("Comparison"),
        ("measures", "curves", "confusion", "choice", "search", "markers", "cutoffs"),
        mark("ROC, matrices, searches"),
    ),
    Page(
        mark("Usefulness"),
        ("usefulness", "calibration", "side_by_side", "risk_groups", "horizons"),
        mark("Threshold, calibration"),
    ),
    Page(
        mark("The model"),
        ("ratios", "added", "short", "terms", "bedside", "tree", "explanation"),
        mark("Ratios, SHAP, tree"),
    ),
    Page(mark("Subgroups and centres"), ("subgroups",)),
    Page(mark("Chance and overfitting"), ("chance", "overfitting"), mark("Permutation test")),
    Page(mark("Runs"), ("runs",)),
)


def tab_named(key: str) -> Tab:
    return next(tab for tab in TABS if tab.key == key)


def page_of(key: str) -> Page:
    """The page that holds that tab."""
    return next(page for page in PAGES if key in page.tab_keys)
