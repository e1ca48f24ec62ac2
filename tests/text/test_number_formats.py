import math

import pytest

from clindesk.text import compact, duration, listing, number, p_value, percent, set_language, span


@pytest.mark.parametrize(
    ("write", "arguments", "in_english", "in_italian"),
    [
        (number, (0.8251,), "0.83", "0,83"),
        (number, (-1234.5, 1), "−1234.5", "−1234,5"),
        (number, (-0.001,), "0.00", "0,00"),
        (number, (None,), "not defined", "non definito"),
        (number, (math.nan,), "not defined", "non definito"),
        (compact, (0.10,), "0.1", "0,1"),
        (compact, (123456.7,), "123457", "123457"),
        (compact, (1.5e-7,), "1.5e-07", "1,5e-07"),
        (compact, (math.inf,), "not defined", "non definito"),
        (percent, (0.456,), "46%", "46%"),
        (percent, (0.456, 1), "45.6%", "45,6%"),
        (percent, (None,), "not defined", "non definito"),
        (p_value, (0.001,), "0.001", "0,001"),
        (p_value, (0.0009,), "< 0.001", "< 0,001"),
        (span, ("1", "2"), "1–2", "1–2"),
        (span, ("-1", "2"), "-1 to 2", "da -1 a 2"),
        (listing, ([],), "", ""),
        (listing, (["a"],), "a", "a"),
        (listing, (["a", "b", "c"],), "a, b and c", "a, b e c"),
        (listing, ("abcde", 2), "a, b and 3 more", "a, b e altri 3"),
        (listing, (["0,1", "0,5", "1"],), "0,1; 0,5 and 1", "0,1; 0,5 e 1"),
        (duration, (0.1,), "1 second", "1 secondo"),
        (duration, (89,), "89 seconds", "89 secondi"),
        (duration, (600,), "10 minutes", "10 minuti"),
        (duration, (7200,), "2 hours", "2 ore"),
    ],
)
def test_formats(write, arguments, in_english, in_italian):
    assert write(*arguments) == in_english
    set_language("it")
    assert write(*arguments) == in_italian
