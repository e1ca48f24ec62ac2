"""The current language, and sentences in it."""

import gettext
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from clindesk.paths import RESOURCES

LANGUAGES = {"en": "English", "it": "Italiano"}

_language = "en"
_spoken: ContextVar[str | None] = ContextVar("spoken", default=None)


def language() -> str:
    """The current language's code."""
    return _spoken.get() or _language


def set_language(code: str) -> None:
    """Sets the language for every thread of this process."""
    global _language
    _language = code


@contextmanager
def speaking(code: str | None) -> Iterator[None]:
    """Speaks that language, if one is given, for this thread alone: that of a report."""
    token = _spoken.set(code)
    try:
        yield
    finally:
        _spoken.reset(token)


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    if code == "en":
        return gettext.NullTranslations()
    import polib

    source = polib.pofile(str(RESOURCES / "locale" / f"{code}.po"))
    return gettext.GNUTranslations(io.BytesIO(source.to_binary()))


def mark(sentence: str) -> str:
    """Put a sentence in the catalogue now; `tr` translates it when it is shown."""
    return sentence


def tr(sentence: str, /, **values: object) -> str:
    """Translate a whole sentence and fill its named placeholders. Users' text goes in `values`."""
    return _catalogue(language()).gettext(sentence).format(**values) if sentence else ""


def trn(one: str, many: str, n: int, /, **values: object) -> str:
    """Like `tr`, for a sentence that depends on a count, which fills `{n}`."""
    return _catalogue(language()).ngettext(one, many, n).format(n=n, **values)
