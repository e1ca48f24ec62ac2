"""The current language, and sentences in it."""

import gettext
import io
from functools import cache

from clindesk.paths import RESOURCES

LANGUAGES = {"en": "English", "it": "Italiano"}

_language = "en"


def language() -> str:
    """The current language's code."""
    return _language


def set_language(code: str) -> None:
    """For every thread of this process."""
    global _language
    _language = code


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
    return _catalogue(_language).gettext(sentence).format(**values) if sentence else ""


def trn(one: str, many: str, n: int, /, **values: object) -> str:
    """Like `tr`, for a sentence that depends on a count, which fills `{n}`."""
    return _catalogue(_language).ngettext(one, many, n).format(n=n, **values)
