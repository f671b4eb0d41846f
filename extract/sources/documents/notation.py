"""How raised, lowered and stacked text is written on one line, and how text is set in capitals."""

import re

RAISED, LOWERED = "^", "_"
_ENDINGS_OF_WORDS = re.compile(r"(?i)st|nd|rd|th|[eè]?res?|ers?|[eè]?mes?|lles?|[aeoºªr]s?|de|ste|tm|sm")
_NUMBER = re.compile(r"[-+\u2212\u2013.,(]?\d")
_SHORT_WORD = re.compile(r"[-+\u2212(]?[^\W\d]\S{0,7}")
_ONE_TERM = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d_]+|.|[\u2202\u2206][^\W\d_]")
_BRACKETS = dict(zip("([{", ")]}", strict=True))


def is_marked(text: str, sign: str) -> bool:
    """Tell whether raised or lowered text needs its sign. $19 with raised cents does, and the end of 1st does not."""
    if sign == RAISED and _ENDINGS_OF_WORDS.fullmatch(text):
        return False
    return bool(_NUMBER.match(text) or _SHORT_WORD.fullmatch(text))


def in_capitals(text: str) -> str:
    """Return a text as a style of all capitals shows it. The µ of a unit stays, since its capital looks like M."""
    return "µ".join(map(str.upper, text.split("µ")))


def grouped(text: str) -> str:
    """Return a part of an equation as one term, in brackets if it has several."""
    text = text.strip()
    return text if not text or _ONE_TERM.fullmatch(text) or _is_in_brackets(text) else f"({text})"


def fraction(above: str, below: str) -> str:
    # Several letters are a product, of which only the first would seem to divide. The dx of dy/dx is not.
    is_a_product = re.fullmatch(r"(?!d.$)[^\W\d_]{2,}", below := below.strip())
    return f"{grouped(above)}/{f'({below})' if is_a_product else grouped(below)}"


def root(radicand: str, degree: str = "") -> str:
    sign = {"": "√", "2": "√", "3": "∛", "4": "∜"}.get(degree.strip())
    return f"{sign}{grouped(radicand)}" if sign else f"{grouped(radicand)}^(1/{grouped(degree)})"


def scripts(lowered: str, raised: str) -> str:
    """Return what follows a term for its index and its exponent."""
    pairs = ((LOWERED, lowered.strip()), (RAISED, raised.strip()))
    return "".join(
        sign + (text if re.fullmatch(r"[-\u2212]\d+", text) else grouped(text)) for sign, text in pairs if text
    )


def _is_in_brackets(text: str) -> bool:
    depth = 0
    for place, character in enumerate(text, 1):
        depth += (character in _BRACKETS) - (character in _BRACKETS.values())
        if depth <= 0:
            return place == len(text)
    return False
