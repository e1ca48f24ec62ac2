"""Running text, cut into paragraphs of a length that a journal takes."""

import re
from collections.abc import Iterator, Mapping, Sequence

from clindesk.report.blocks import Heading, Paragraph

MOST_WORDS = 130
Parts = Mapping[str, str | Sequence[str]]  # by heading


def paragraphs(text: str) -> Iterator[Paragraph]:
    """The text in as few paragraphs as will do, of about equal length and whole sentences."""
    total = len(text.split())
    even = total / -(-total // MOST_WORDS) if total else 0
    words: list[str] = []
    for sentence in re.split(r"(?<=\.) (?=[^a-z\d])", text):
        more = sentence.split(" ")
        if words and (len(words) >= even or len(words) + len(more) > MOST_WORDS):
            yield Paragraph(" ".join(words))
            words = []
        words += more
    if any(words):
        yield Paragraph(" ".join(words))


def under_headings(parts: Parts) -> Iterator[Heading | Paragraph]:
    """Each text, or several, under its heading. A heading with nothing to say is left out."""
    for heading, texts in parts.items():
        own = [
            one
            for text in ([texts] if isinstance(texts, str) else texts)
            for one in paragraphs(text)
        ]
        if own:
            yield Heading(heading)
        yield from own
