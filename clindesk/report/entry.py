"""How a section says where it appears, and which model it is about."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace

from clindesk.report.blocks import Block, Grid, Section
from clindesk.report.figures.shapes import Figure
from clindesk.report.phrases import joined
from clindesk.report.view import View
from clindesk.text import tr

When = bool | Callable[[View], object]


def has_classifiers(view: View) -> bool:
    return bool(view.result.plan.classifiers)


def in_focus(view: View) -> str:
    """The key of the competitor that is described, which may be an existing score."""
    return view.assessment.focus


def in_view(view: View) -> str:
    """The key of the classifier that is described."""
    return view.key


@dataclass(frozen=True)
class Entry:
    """One line of the contents. A section with no blocks is left out everywhere."""

    make: Callable[[View], Section | Iterable[Section]]
    _: KW_ONLY
    about: Callable[[View], str] | None = None  # the one competitor whose figures it gives
    report: When = False  # in the PDF and the Word file
    appendix: When = False  # in their appendix, unless the body has it
    terminal: When = False
    tab: str = ""  # the window's tab that shows it
    suits: When = has_classifiers  # the kinds of study that have it

    def sections(self, view: View, when: When = True) -> Iterator[Section]:
        """What it makes of that view, with each figure and table naming its model."""
        if not (_holds(self.suits, view) and _holds(when, view)):
            return
        made = self.make(view)
        for section in [made] if isinstance(made, Section) else made:
            if section.blocks:
                yield _named(section, view, section.model or (self.about and self.about(view)))


def _holds(when: When, view: View) -> bool:
    return bool(when(view) if callable(when) else when)


def _named(section: Section, view: View, key: str | None) -> Section:
    if not key:
        return section
    name = view.assessment.name(key)

    def named(block: Block) -> Block:
        if not isinstance(block, Grid | Figure):
            return block
        if name.casefold() in f"{block.title} {block.caption}".casefold():
            return block
        return replace(block, caption=joined(block.caption, tr("Model: {name}.", name=name)))

    return replace(section, blocks=tuple(map(named, section.blocks)), model=key)
