"""Drawing a page from the file that was kept, for a model or a person to see. It runs in a worker process."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from io import BytesIO

from PIL import Image

from extract.page_images import PageImage
from extract.pages import Picture
from extract.sources.documents import frames
from extract.sources.reading import OtherFormat
from extract.sources.reading.worker import restart_clock

_QUALITY = 85


def draw_within(content: bytes, images: Sequence[PageImage], most_bytes: int) -> Iterator[PageImage]:
    """Yield some of one file's pages, drawn. One that would have too many bytes is drawn smaller."""
    for image in images:
        restart_clock()
        while len((drawn := draw(content, image.picture, image.width, image.height))[1]) > most_bytes:
            image = image.scaled(0.8)
        yield image._replace(media_type=drawn[0], content=drawn[1])


def draw(content: bytes, picture: Picture, width: int, height: int) -> tuple[str, bytes]:
    """Return the media type and the bytes of a page, upright and at this size, with nothing but its pixels."""
    size = (height, width) if picture.turn % 180 else (width, height)
    try:
        image = frames.shown_frame(frames.open_picture(content), picture.frame)
    except OtherFormat:
        image = _page_of_pdf(content, picture.frame, size)
    image = image.resize(size, Image.Resampling.LANCZOS).rotate(-picture.turn, expand=True)
    # Pillow would pass a comment on.
    image.info = {}
    # Colour is kept at its full resolution, since red or blue print would blur.
    # With `optimize`, Pillow fails on a grainy picture that takes over a byte for each pixel.
    image.save(saved := BytesIO(), "JPEG", quality=_QUALITY, subsampling=0)
    return "image/jpeg", saved.getvalue()


def _page_of_pdf(content: bytes, number: int, size: tuple[int, int]) -> Image.Image:
    # The import is here since a folder of scans has no need of it.
    import pypdfium2

    from extract.sources.documents.pdf.layers import Layers

    with pypdfium2.PdfDocument(content[content.index(b"%PDF-") :]) as pdf:
        pdf.init_forms()
        with closing(pdf[number]) as page:
            Layers(pdf).hide_annotations(page, number)
            scale = max(size) / max(page.get_size())
            image: Image.Image = page.render(scale=scale, draw_annots=True, may_draw_forms=True).to_pil().convert("RGB")
            return image
