"""Plain data about showing pages to a model: which go as images, at what size, and whether the model sees them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from typing import Any, Literal, NamedTuple

from extract.pages import Page, Picture, attachment_starts
from extract.text import counted

Setting = Literal["auto", "always", "off"]

# Anthropic takes no longer side once a request has many images. An A4 page of this many pixels has 140 dpi, and stays
# below the 2,500 patches to which OpenAI shrinks an image.
_LONGEST_SIDE, _MOST_PIXELS = 2000, 1_900_000
# Some servers refuse an image that is thinner than the square which they make one token of.
_SHORTEST_SIDE = _TOKENS_SIDE = 28
# Together, and in base64, these stay below Anthropic's 32 MB for a request.
MOST_IMAGES, MOST_BYTES = 20, 1_000_000


class PageImage(NamedTuple):
    """A page as it goes to a model. It has a type and content only once it is drawn."""

    # Where the page stands in its input's text.
    span: tuple[int, int]
    picture: Picture
    width: int
    height: int
    media_type: str = ""
    content: bytes = b""

    @property
    def tokens(self) -> int:
        """What Claude counts for it, which is a little more than OpenAI does."""
        return ceil(self.width / _TOKENS_SIDE) * ceil(self.height / _TOKENS_SIDE)

    def scaled(self, factor: float) -> "PageImage":
        width, height = (max(int(side * factor), _SHORTEST_SIDE) for side in (self.width, self.height))
        return self._replace(width=width, height=height)


@dataclass
class Sight:
    """What the run knows about one model and images."""

    # The pipeline's `images` key.
    setting: Setting = "off"
    # Whether it has read a test image, or None if it is yet to be tested.
    sees: bool | None = False
    # Why it does not see, as a clause.
    cause: str = "it takes only text"
    # The most images in one request.
    most: int = MOST_IMAGES

    @property
    def may_see(self) -> bool:
        return self.setting != "off" and self.sees is not False

    def dump(self) -> dict[str, Any]:
        return {"sees": self.sees, "cause": self.cause, "most": self.most}

    def load(self, learned: dict[str, Any]) -> None:
        # Under "always", a model that did not see has stopped the run, and someone may have mended that since.
        if learned.get("sees") or (learned and self.setting != "always"):
            self.sees, self.cause, self.most = learned["sees"], learned["cause"], learned["most"]


def images_named(spans: Sequence[tuple[int, int]], text: str, pages: Sequence[Page]) -> str:
    """Name the images at these spans, as in "2 images (page 1, a picture)", or count them if the text has changed."""
    names, starts = [], attachment_starts(text, pages)
    for page in pages:
        if page.picture and (page.start, page.end) in spans:
            attachment = bisect_right(starts, page.start)
            name = f"page {page.number}" if page.number else "a picture"
            names.append(f"{name} in attachment {attachment}" if attachment else name)
    return counted(len(spans), "image") + f" ({', '.join(names)})" * (len(names) == len(spans))


def images_of(pages: Iterable[Page], setting: Setting) -> list[PageImage]:
    """Return the pages that go as images to a model which sees, each at its usual size."""
    images = []
    for page in () if setting == "off" else pages:
        if (picture := page.picture) and page.text and (picture.adds_to_text or setting == "always"):
            width, height = max(picture.width, 1), max(picture.height, 1)
            factor = min(1, _LONGEST_SIDE / max(width, height), sqrt(_MOST_PIXELS / (width * height)))
            images.append(PageImage((page.start, page.end), picture, width, height).scaled(factor))
    return images
