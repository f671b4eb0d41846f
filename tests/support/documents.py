"""Documents of each kind, made by other libraries than those that read them."""

import os
import time
import zipfile
from email.message import EmailMessage
from io import BytesIO

import docx
import openpyxl
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from extract.errors import ConfigError
from extract.sources.reading.document import find_ocr
from tests.support.needs import need


def saved(save, *arguments, **options):
    save(file := BytesIO(), *arguments, **options)
    return file.getvalue()


def pdf(*pages, **options):
    """A page is a text, a picture that fills it, or a function that draws on it."""
    canvas = Canvas(file := BytesIO(), invariant=True, **options)
    for page in pages:
        if isinstance(page, str):
            for number, line in enumerate(page.split("\n")):
                canvas.drawString(50, 790 - 16 * number, line)
        elif isinstance(page, Image.Image):
            canvas.drawImage(ImageReader(page), 0, 0, 595, 842)
        else:
            page(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def scan(text):
    page = Image.new("L", (1240, 1754), "white")
    ImageDraw.Draw(page).multiline_text((100, 100), text, "black", ImageFont.load_default(30), spacing=20)
    return page


def written(text, font=None, margin=20):
    """Return a picture that is only as large as its text, which OCR reads much sooner than a page."""
    style = {"font": font or ImageFont.load_default(24), "spacing": 12}
    left, top, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).multiline_textbbox((0, 0), text, **style)
    # An even height can be halved, as a fax does.
    image = Image.new("L", (int(right - left) + 2 * margin, (int(bottom - top + 1) // 2 + margin) * 2), "white")
    ImageDraw.Draw(image).multiline_text((margin - left, margin - top), text, "black", **style)
    return image


def need_ocr():
    try:
        return find_ocr("eng").languages
    except ConfigError:
        return need(None, "Tesseract's English data")


def word(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document.save)


def mail(body="2 from Acme", subtype="plain", attached=(), headers=(), **options):
    """`attached` has bytes, or a mail, by file name."""
    message = EmailMessage()
    for name, value in dict(headers).items():
        message[name] = value
    message.set_content(body, subtype, **options)
    for name, content in dict(attached).items():
        kind = {} if isinstance(content, EmailMessage) else {"maintype": "application", "subtype": "octet-stream"}
        message.add_attachment(content, filename=name, **kind)
    return message


def mailbox(*mails):
    return b"".join(b"From zoe@acme.example Sun Mar  1 09:30:00 2026\n" + bytes(each) + b"\n" for each in mails)


def workbook(rows, formats=(), merged=()):
    """`formats` has number formats by cell, such as "B2"."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, code in dict(formats).items():
        book.active[cell].number_format = code
    for cells in merged:
        book.active.merge_cells(cells)
    return saved(book.save)


def with_part(archive, name, change):
    """A copy of a .docx or .xlsx file, in which `change` has had the bytes of one part."""
    with zipfile.ZipFile(BytesIO(archive)) as old, zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == name else old.read(each))
    return file.getvalue()


def backdated(path, hours=24):
    """A file that was written this moment is read again, since its time cannot yet show a second write."""
    os.utime(path, (time.time() - 3600 * hours,) * 2)
    return path
