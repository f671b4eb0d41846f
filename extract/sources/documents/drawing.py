"""Drawing a page from the file that was kept, for a model or a person to see. It runs in a worker process."""

from collections.abc import Iterator, Sequence
from io import BytesIO

from PIL import Image

from extract.page_images import PageImage
from extract.pages import Picture
from extract.sources.documents import frames
from extract.sources.reading.worker import restart_clock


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
    if b"%PDF-" in content[:1024]:
        import pypdfium2

        with pypdfium2.PdfDocument(content[content.index(b"%PDF-") :]) as pdf:
            pdf.init_forms()
            page = pdf[picture.frame]
            image = page.render(scale=size[0] / page.get_width()).to_pil().convert("RGB")
    else:
        image = frames.shown_frame(frames.open_picture(content), picture.frame)
    image = image.resize(size, Image.Resampling.LANCZOS).rotate(-picture.turn, expand=True)
    image.info = {}
    image.save(saved := BytesIO(), "JPEG", quality=85)
    return "image/jpeg", saved.getvalue()
