"""Making PDFs that hide, draw or add something, and reading them in this process."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from extract.sources.documents.pdf import reader
from extract.sources.reading import Ocr, ReadOptions
from tests.support.documents import pdf

FILES = Path(__file__).parents[1] / "sources/documents/files"
LETTER = [f"Line {number} of the covering letter has the usual terms and more." for number in range(8)]


def read(*pages, ocr=True):
    """Takes a file's bytes, or its pages as `pdf` does."""
    content = pages[0] if isinstance(pages[0], bytes) else pdf(*pages)
    return reader.read(content, ReadOptions(ocr=Ocr() if ocr else None))


def words_of(*pages, ocr=True):
    return " ".join(read(*pages, ocr=ocr).body.text.split())


def letter(canvas):
    for number, line in enumerate(LETTER):
        canvas.drawString(50, 600 - 16 * number, line)


def picture(text, colour="black", paper="white", size=(420, 110)):
    image = Image.new("RGBA", size, paper)
    ImageDraw.Draw(image).multiline_text((15, 15), text, colour, ImageFont.load_default(30), spacing=15)
    return ImageReader(image)


def stream(content, keys=""):
    return f"<<{keys}/Length {len(content)}>>\nstream\n{content}\nendstream"


def written_pdf(content, *objects, page="", catalog=""):
    """One page, which inherits its size and the font F. `objects` are numbered from 6."""
    numbered = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 595 842]/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Type/Page/Parent 2 0 R/Contents 4 0 R{page}>>",
        stream(content),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        *objects,
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(numbered, 1))
    return f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()
