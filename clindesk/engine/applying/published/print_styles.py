"""A journal's typography becomes plain signs, or is refused where it may mean two things."""

import re

from clindesk.text import InputError, mark

WORD = r"[^\W\d][\w.]*"

_SPELLINGS = {"**": "^", "==": "=", "⩽": "<=", "⩾": ">=", "≤": "<=", "≥": ">="}
_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣－", "-")
    | dict.fromkeys("∙⋅•‧", "·")
    | dict.fromkeys("×∗✕⨯\u2062", "*")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("\u200b\u2060\u2061\ufeff", "")
    | {"÷": "/", "∕": "/", "＋": "+", "＝": "=", "{": "(", "}": ")"}
    | dict(zip("₀₁₂ₑ", "012e", strict=True))
)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = str.maketrans(f"{_RAISED}⁻⁺·˙", "0123456789-+..")
_SUPERSCRIPT = re.compile(rf"[⁻⁺]?[{_RAISED}]+(?:[·˙.][{_RAISED}]+)?")
_INDICATOR = re.compile(r"(?<![\w.])(?<![^\W\dx] )I(?=[(\[][^()\[\]]*[<>=])")
_ROOT = re.compile(rf"√\s*(?:(?=[(\[])|({WORD})(?=\s*(?:[)\]]|$)|\s+[-+]))")
# What a pasted superscript leaves behind: 4 × 10−2, 4 × 103.
LOST_POWER_OF_TEN = r"10(?:[1-9]\d?|\s?-\s?\d\d?|\s?\+\d\d?)(?![\d.,^])"
POWER_OF_TEN = r"10\^\(?[-+]?\d"
_QUOTED = re.compile(r'("[^"]*")')

_LEFT_SIDE = re.compile(rf"\s*({WORD}(?:[ -]{WORD})*)\s*([(\[][^=\n]*[)\]])?\s*=")
_OTHER_SCALES = re.compile(r"(?i)\b(probit|c?log-?log|log10|log2|exp|OR|HR)\b|^odds")
_ODDS = re.compile(r"[(\[]+([^/()\[\]]+)/[(\[]?1-\1[)\]]+")

ONLY_THE_SCORE = mark(
    "Type only the score, which is the sum inside the formula: the natural logarithm of the odds "
    "or of the relative hazard. ClinDesk turns it into a risk."
)
_SIGN_WANTED = mark(
    "The line break at “{text}” may hide a sign or a power. Write that part on one line, with "
    "its sign."
)
_DOT = mark(
    "The raised dot in “{text}” may be a decimal point or a times sign. Write . for one and * for "
    "the other."
)
_TWO_MARKS = mark(
    "“{text}” has a raised dot, but another number has an ordinary decimal mark. Write all "
    "decimals one way, and * for a times sign."
)
_GROUPED = mark(
    "“{text}” may be a number in thousands or one with decimals. Write it with no separator, or "
    "with one more decimal."
)


def doubt(sentence: str, text: str, at: int) -> InputError:
    """The error that quotes the place in doubt."""
    return InputError(sentence, text=" ".join(text[max(at, 0) :].split())[:24])


def plain(text: str) -> str:
    """The right-hand side on one line, in a keyboard's signs. Names in quotes stay as they are."""
    pieces = _QUOTED.split(re.sub("[“”„]", '"', text))
    pieces[::2] = map(_keyboard, pieces[::2])
    text = _one_line(_right_side("".join(pieces)))
    return _with_decimal_points(text).removesuffix(".")


def _keyboard(text: str) -> str:
    for spelling, sign in _SPELLINGS.items():
        text = text.replace(spelling, sign)
    text = _SUPERSCRIPT.sub(lambda power: f"^({power[0].translate(_LOWERED)})", text)
    text = _INDICATOR.sub("", text.translate(_SIGNS))
    text = _ROOT.sub(lambda root: f"sqrt({root[1]})" if root[1] else "sqrt", text)
    return re.sub(r"(?i)\bloge\b", "ln", text)


def _right_side(text: str) -> str:
    """What follows the equals sign. Raises if the left, such as “ln((1 − p)/p)”, is no score."""
    while left := _LEFT_SIDE.match(text):
        inside = "".join((left[2] or "").split())
        arithmetic = re.search(r"/|\d-|-ln|-log", inside) and not _ODDS.fullmatch(inside)
        if arithmetic or _OTHER_SCALES.search(left[1]):
            raise InputError(ONLY_THE_SCORE)
        text = text[left.end() :]
    return text


def _one_line(text: str) -> str:
    """The text on one line. A bare break adds only in a list of a term a line; else it wraps."""
    lines = [line for each in text.splitlines() if (line := " ".join(each.split()))]
    listed = not any(map(_has_several_terms, lines))
    joined = ""
    for line in lines:
        ends, starts = joined[-1:], line[0]
        if not joined or ends in "([" or (ends in "+-*·/^") != (starts in "+-*·/^)]"):
            joined += f" {line}"
        elif listed and ends not in "+-*·/^" and _is_weighted_term(line):
            joined += f" + {line}"
        else:
            raise doubt(_SIGN_WANTED, f"{joined[-10:]} ⏎ {line}", 0)
    return joined.strip()


def _has_several_terms(line: str) -> bool:
    outside, count = _QUOTED.sub("name", line), 1
    while count:
        outside, count = re.subn(r"[(\[][^()\[\]]*[)\]]", "name", outside)
    return bool(re.search(r"[()\[\]]|\w(?<!\d[eE]) ?[-+]", outside))


def _is_weighted_term(line: str) -> bool:
    has_weight = re.search(r"(?<![\w.])\.?\d", line) and not re.match(POWER_OF_TEN, line)
    return bool(has_weight and re.search(r"[^\W\d]", line))


def _with_decimal_points(text: str) -> str:
    """The text with plain decimals. The rest says what a raised dot is, and how to read 150,000."""
    text = re.sub(r"(?<=\d)[ '’](?=000\b)", "", text)
    grouped = r"(?<![\w.,])[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?![\d.,eE])"
    marks = set(re.findall(r"\d([.,])\d", re.sub(rf"{grouped}|\^\([^()]*\)", "", text)))
    text = re.sub(rf"(?<=\d)·(?={POWER_OF_TEN})", "*", text)
    if raised := re.search(r"\d+·\d", text):
        _check_raised_points(text, bool(marks), raised.start())
        marks = {"·"}

    def ungrouped(number: re.Match[str]) -> str:
        written, separator = number[0], number[1]
        is_round = written.endswith("00")
        is_limit = text[: number.start()].rstrip().endswith(("<", ">", "=", "/"))
        may_be_large = is_round and (is_limit or text[number.end() :].lstrip().startswith(")"))
        if written.count(separator) > 1 or (may_be_large and marks and separator not in marks):
            return written.replace(separator, "")
        is_decimal = marks == {separator} or (separator == "." and "," not in marks)
        if not is_decimal or (is_round and is_limit):
            raise InputError(_GROUPED, text=written)
        return written

    return re.sub(r"(?<=\d)·(?=\d)", ".", re.sub(grouped, ungrouped, text))


def _check_raised_points(text: str, has_other_marks: bool, first: int) -> None:
    """Raises `InputError` unless each raised dot between two digits must be a decimal point."""
    if has_other_marks:
        raise doubt(_TWO_MARKS, text, first)
    unclear = re.search(r"\d+[·.,]\d+·\d|\d+·10\^", text)
    if re.search(r"(?<!\d)·|·(?!\d)", text):  # it is a times sign too
        if not re.search(r"(?<![\w.])0·\d|\d·0\d", text):  # which nobody would multiply
            raise doubt(_DOT, text, first)
        unclear = unclear or re.search(rf"\d+·{LOST_POWER_OF_TEN}", text)
    if unclear:
        raise doubt(_DOT, text, unclear.start())
