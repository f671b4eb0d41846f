"""Whether text can be seen on what is behind it."""

import re
from functools import lru_cache

from tinycss2.color4 import Color, parse_color

# Red, green and blue, each from 0 to 255.
Colour = tuple[float, float, float]
# A colour, and how much it covers of what is behind it.
Paint = tuple[Colour, float]
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
# A grey of #f0f0f0 on white is not seen, and one of #eeeeee just is.
_LEAST_DIFFERENCE = 16
# Text of this size or less is a row of dots.
UNREADABLE_POINTS = 2


def look_alike(text: Colour | None, behind: Colour | None) -> bool:
    """Tell whether text vanishes in its background. None is a colour that is not known, in which nothing does."""
    if text is None or behind is None:
        return False
    return all(abs(one - other) < _LEAST_DIFFERENCE for one, other in zip(text, behind, strict=True))


def mixed(over: Colour, under: Colour, share: float) -> Colour:
    """Return the colour that has this share of `over`, and the rest of `under`."""
    red, green, blue = (one * share + other * (1 - share) for one, other in zip(over, under, strict=True))
    return red, green, blue


@lru_cache(1_000)
def paint_of(text: str) -> Paint | None:
    """Return the paint that CSS has this name for, or that these six hexadecimal digits stand for."""
    colour = parse_color(f"#{text}" if re.fullmatch("[0-9a-fA-F]{6}", text) else text) if len(text) < 100 else None
    if not isinstance(colour, Color) or colour.space not in ("srgb", "hsl", "hwb"):
        return None
    red, green, blue = (255 * min(max(share or 0, 0), 1) for share in colour.to("srgb").coordinates)
    return (red, green, blue), colour.alpha
