"""A picture's file as the pixels that a viewer shows, for reading it and for drawing it alike."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from math import ceil, sqrt

from PIL import Image, ImageOps, UnidentifiedImageError

from extract.sources.reading import OtherFormat, Unreadable, limits

_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP", "AVIF", "ICO")
# How a PNG, a JPEG and a TIFF start. One that does and cannot be opened is damaged, and not of another format.
_USUAL_START = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*")
# This is A4 at over 400 dpi. A larger frame is shrunk at once, as each step would hold a copy of it.
_MOST_PIXELS = 20_000_000
# Each frame is checked below, with a message of our own.
Image.MAX_IMAGE_PIXELS = None


def open_picture(content: bytes) -> Image.Image:
    """Read a picture's header, whatever its name says. Raises Unreadable."""
    with _decoding():
        try:
            return Image.open(BytesIO(content), formats=_FORMATS)
        except UnidentifiedImageError:
            if _USUAL_START.match(content):
                raise
    raise OtherFormat("It is no PNG, JPEG, TIFF, WebP, GIF, BMP or AVIF picture. Save it as one of those.")


def frame_count(picture: Image.Image) -> int:
    """Return how many pages it has. Raises Unreadable."""
    with _decoding():
        # The other frames of a photo are previews, and those of an animation are no pages.
        count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    if count > limits.PAGES:
        raise Unreadable(f"It has {count:,} pages, and the limit is {limits.PAGES:,}. Split it.")
    return count


def shown_frame(picture: Image.Image, number: int) -> Image.Image:
    """Return a frame in grey or in colour, on white, and turned as its EXIF data says. Raises Unreadable."""
    with _decoding():
        picture.seek(number)
        if picture.width * picture.height > limits.IMAGE_PIXELS:
            raise Unreadable(f"It has over {limits.IMAGE_PIXELS:,} pixels, the limit. Scan it at 300 dpi.")
        frame = _in_eight_bits(picture)
        if (times := ceil(sqrt(frame.width * frame.height / _MOST_PIXELS))) > 1:
            frame = frame.reduce(times)
        frame = _with_square_pixels(frame, *map(float, picture.info.get("dpi") or (1, 1)))
        frame = ImageOps.exif_transpose(frame)
    if frame.mode not in ("LA", "RGBA"):
        return frame
    paper = Image.new(frame.mode[:-1], frame.size, "white")
    paper.paste(frame, mask=frame)
    return paper


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    # Pillow raises each of these for some kind of damage.
    except (OSError, EOFError, RuntimeError, SyntaxError, ValueError, TypeError, KeyError, struct.error):
        raise Unreadable("It is cut off or damaged. Save or scan it again.") from None


def _in_eight_bits(frame: Image.Image) -> Image.Image:
    """Return it in grey or RGB, with any transparency as a channel."""
    frame.load()
    if frame.mode.startswith(("I", "F")):
        # A scanner may fill only 10 or 12 of the 16 bits, so the lightest pixel is taken for white.
        wide = frame.convert("F")
        lightest = wide.getextrema()[1]
        assert not isinstance(lightest, tuple)
        return wide.point(lambda value: value * (255 / (lightest or 1))).convert("L")
    mode = ("L" if frame.mode in ("1", "L", "LA") else "RGB") + "A" * frame.has_transparency_data
    return frame if frame.mode == mode else frame.convert(mode)


def _with_square_pixels(frame: Image.Image, across: float, down: float) -> Image.Image:
    """Stretch a fax, which has half as many lines to the inch as dots, or twice as many."""
    if down > 1 and across > 1.5 * down:
        return frame.resize((frame.width, round(frame.height * min(across / down, 2.1))))
    if across > 1 and down > 1.5 * across:
        return frame.resize((round(frame.width * min(down / across, 2.1)), frame.height))
    return frame
