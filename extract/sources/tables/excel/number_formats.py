"""A number in Excel's number format, with a point for decimals whatever the reader's locale.

The libraries that do this either show wrong digits for common formats or bring a licence that we cannot pass on.
"""

import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

# By id, those that a file need not spell out. Dates are left out, as they are read in ISO form.
# The currency of 5 to 8, 42 and 44 is the reader's own, so none is shown.
BUILT_IN: dict[str | None, str | None] = {
    **{"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%"},
    **{"11": "0.00E+00", "12": "# ?/?", "13": "# ??/??", "46": "[h]:mm:ss", "48": "##0.0E+0"},
    **dict.fromkeys(("5", "6", "37", "38", "41", "42"), "#,##0;(#,##0)"),
    **dict.fromkeys(("7", "8", "39", "40", "43", "44"), "#,##0.00;(#,##0.00)"),
}
DURATION = re.compile(r"\[(?:h+|m+|s+)\]", re.I)
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|e[+-]|.', re.I | re.S)
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARE = dict(
    zip(
        ("<=", ">=", "<>", "<", ">", "="),
        (operator.le, operator.ge, operator.ne, operator.lt, operator.gt, operator.eq),
        strict=True,
    )
)
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=1_000, rounding=ROUND_HALF_UP)
Section = tuple[str, ...]


def formatted(value: str, code: str) -> str | None:
    """None for a fraction, an exponent and whatever else is not understood. A date or a time is left as it is."""
    if not _NUMBER.fullmatch(value):
        return value
    number = Decimal(value)
    section, has_own_sign = _section_for(number, _sections(code))
    places = [index for index, token in enumerate(section) if token in _DIGITS]
    bare = [token.lower() for token in section]
    if {"e+", "e-", *"dhmsy"} & set(bare) or ("/" in bare and "?" in bare) or len(code) > 255:
        return None
    if places:
        text, is_zero = _with_digits(number.copy_abs(), section, places)
    else:
        text, is_zero = (
            "".join(value.lstrip("-") if each.lower() in ("general", "@") else _literal(each) for each in section),
            False,
        )
    text = " ".join(text.split())
    return f"-{text}" if number < 0 and text and not (has_own_sign or is_zero) else text


def as_duration(days: float) -> str:
    minutes, seconds = divmod(round(abs(days) * 86_400), 60)
    return f"{'-' * (days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


@lru_cache(maxsize=256)
def _sections(code: str) -> list[Section]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    # A last section with @ is for text.
    return [tuple(each) for each in sections[:3] if "@" not in each or each is sections[0]]


def _section_for(number: Decimal, sections: list[Section]) -> tuple[Section, bool]:
    """With whether it shows by itself that a number is negative. Red alone does not, as text has no colour."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, each)), None) for each in sections]
    if any(conditions):
        fitting = (
            section
            for section, condition in zip(sections, conditions, strict=True)
            if not condition or _COMPARE[condition[1]](number, Decimal(condition[2]))
        )
        section = next(fitting, ("General",))
    else:
        index = 1 if number < 0 else 2 if number == 0 else 0
        section = sections[index if index < len(sections) else 0]
    marks, usual = (set("".join(map(_literal, each))) - set(" 0#?,.") for each in (section, sections[0]))
    return section, bool(marks - usual)


def _literal(token: str) -> str:
    if token.startswith("["):
        # [$€-407] is a currency and a locale. Other brackets hold a colour or a condition.
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " "}.get(token[0], "")


def _with_digits(number: Decimal, section: Section, places: list[int]) -> tuple[str, bool]:
    """The text, and whether the number was rounded to zero."""
    point = section.index(".") if "." in section else len(section)
    whole_places, decimal_places = [each for each in places if each < point], [each for each in places if each > point]
    commas = [index for index, token in enumerate(section) if token == "," and index > places[0]]
    last_whole = max(whole_places, default=0)
    # A comma between digits groups thousands, and one after them divides by a thousand.
    is_grouped = any(each < last_whole for each in commas)
    scale = 2 * section.count("%") - 3 * sum(each > last_whole for each in commas)
    rounded = _EXACT.quantize(_EXACT.scaleb(number, scale), Decimal(1).scaleb(-len(decimal_places)))
    whole, _, decimals = f"{rounded:f}".partition(".")
    shown = {index: _literal(token) for index, token in enumerate(section)} | dict.fromkeys([*commas, *places], "")
    whole = whole.lstrip("0").zfill(len("".join(section[each] for each in whole_places).lstrip("#?")))
    if is_grouped:
        shown[last_whole] = re.sub(r"\B(?=(?:\d{3})+$)", ",", whole)
    elif whole_places:
        # From the right, with all that is left over in the first place.
        shown.update(zip(reversed(whole_places), reversed(whole), strict=False))
        shown[whole_places[0]] = whole[: max(len(whole) - len(whole_places) + 1, 0)]
    else:
        shown[point] = f"{whole}."
    least = len("".join(section[each] for each in decimal_places).rstrip("#?"))
    shown.update(zip(decimal_places, decimals.rstrip("0").ljust(least, "0"), strict=False))
    return "".join(shown.values()), not rounded
