"""The ways to search for hyper-parameters."""

from dataclasses import dataclass

from clindesk.text import mark


@dataclass(frozen=True)
class Search:
    """A way to search for settings. Its texts are marked for translation."""

    key: str
    name: str
    phrase: str = ""  # inside a sentence
    grid: bool = False  # tries every combination
    random: bool = False  # tries a number of draws
    halving: bool = False  # drops the worst after rounds on few patients

    @property
    def tunes(self) -> bool:
        return self.grid or self.random


NO_SEARCH = Search("none", mark("No search"))
GRID = Search("grid", mark("Grid search"), mark("grid search"), grid=True)
SEARCHES = {
    search.key: search
    for search in (
        NO_SEARCH,
        GRID,
        Search("random", mark("Random search"), mark("random search"), random=True),
        Search(
            "halving-grid",
            mark("Successive halving over a grid"),
            mark("successive halving over a grid"),
            grid=True,
            halving=True,
        ),
        Search(
            "halving-random",
            mark("Successive halving over random draws"),
            mark("successive halving over random draws"),
            random=True,
            halving=True,
        ),
    )
}
