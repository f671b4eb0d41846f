"""A picture's file as the pixels that a viewer shows, for reading it and for drawing it alike."""

from io import BytesIO

from PIL import Image, ImageOps

from extract.sources.reading import Unreadable, limits

_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")
# Each frame is checked below, with a message of our own.
Image.MAX_IMAGE_PIXELS = None


def open_picture(content: bytes) -> Image.Image:
    return Image.open(BytesIO(content), formats=_FORMATS)


def frame_count(picture: Image.Image) -> int:
    # The other frames of a photo are previews of the first.
    return getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1


def shown_frame(picture: Image.Image, number: int) -> Image.Image:
    """Return a frame in grey or in colour, on white, and turned as its EXIF data says."""
    picture.seek(number)
    if picture.width * picture.height > limits.IMAGE_PIXELS:
        raise Unreadable(f"It has over {limits.IMAGE_PIXELS:,} pixels, the limit. Scan it at 300 dpi.")
    frame = picture
    across, down = map(float, frame.info.get("dpi") or (1, 1))
    if across and down and across > 1.5 * down:
        # A fax has half as many lines to the inch as dots.
        frame = frame.resize((frame.width, round(frame.height * min(across / down, 2))))
    frame = ImageOps.exif_transpose(frame)
    if frame.mode.startswith("I;16"):
        frame = frame.convert("I").point(lambda value: value / 256).convert("L")
    if frame.has_transparency_data:
        frame = Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame.convert("RGBA"))
    return frame.convert("L" if frame.mode in ("1", "L") else "RGB")
