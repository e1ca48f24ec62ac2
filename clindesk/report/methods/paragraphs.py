"""Running text, cut into paragraphs of a length that a journal takes."""

import re
from collections.abc import Iterator, Mapping

from clindesk.report.blocks import Heading, Paragraph

MOST_WORDS = 130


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


def under_headings(parts: Mapping[str, str]) -> Iterator[Heading | Paragraph]:
    """Each text under its heading. An empty one is left out, with its heading."""
    for heading, text in parts.items():
        if text:
            yield Heading(heading)
            yield from paragraphs(text)
