"""A scan or a photo. Each frame becomes a PDF's page, which is what the OCR library takes."""

from io import BytesIO
from math import sqrt

from PIL import Image, ImageOps, ImageSequence

from extract.pages import Content
from extract.sources.documents.pdf import reader as pdf
from extract.sources.reading import Document, ReadOptions, Unreadable, limits

# Every picture is scaled to a letter's area, since the resolution that a file states is often wrong.
_SQUARE_INCHES = 8.5 * 11
# Each frame is checked below, with a message of our own.
Image.MAX_IMAGE_PIXELS = None


def read(content: bytes, options: ReadOptions) -> Document:
    if not options.ocr:
        raise pdf.needs_ocr("It is a picture")
    try:
        with Image.open(BytesIO(content), formats=["PNG", "JPEG", "TIFF"]) as image:
            # The other frames of a photo are previews of the first.
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            pdf.check_page_count(count)
            frames = ImageSequence.Iterator(image)
            pages = [pdf.by_ocr(_as_pdf(frames[number]), 1, options.ocr) for number in range(count)]
    except OSError:
        raise Unreadable("It is cut off, or is no PNG, JPEG or TIFF picture. Save or scan it again.") from None
    warnings = pdf.unsure_of([number for number, (_, is_sure) in enumerate(pages, 1) if not is_sure])
    body = Content.printed(text for text, _ in pages).trimmed()
    return Document(body, read_with=[options.ocr.languages], warnings=warnings)


def _as_pdf(frame: Image.Image) -> bytes:
    if frame.width * frame.height > limits.IMAGE_PIXELS:
        raise Unreadable(f"It has over {limits.IMAGE_PIXELS:,} pixels, the limit. Scan it at 300 dpi.")
    across, down = map(float, frame.info.get("dpi") or (1, 1))
    if across and down and across > 1.5 * down:
        # A fax has half as many lines to the inch as dots.
        frame = frame.resize((frame.width, round(frame.height * min(across / down, 2))))
    upright = ImageOps.exif_transpose(frame)
    if upright.mode.startswith("I;16"):
        upright = upright.convert("I").point(lambda value: value / 256)
    page = upright.convert("L")
    if upright.has_transparency_data:
        page = Image.composite(page, Image.new("L", page.size, "white"), upright.convert("RGBA").getchannel("A"))
    page.save(saved := BytesIO(), "PDF", resolution=sqrt(page.width * page.height / _SQUARE_INCHES), quality=95)
    return saved.getvalue()
