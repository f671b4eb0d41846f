"""A scripted model that sees, and scans for it whose text is given, so that no test has to wait for OCR."""

import re
from inspect import isgenerator
from io import BytesIO
from itertools import groupby
from pkgutil import resolve_name
from threading import Lock
from unittest.mock import patch

from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps, ImageStat
from reportlab.lib.utils import ImageReader

from extract import Pipeline
from extract.pages import Content, Page, Picture, dump_pages, file_hash
from extract.records import Input
from extract.runner.model_chain import ModelChain
from extract.runner.trial import extract_rows
from extract.schema.asking import Brief
from extract.sources.reading.worker import Worker
from extract.stop_signal import StopSignal
from tests.support.documents import pdf, saved
from tests.support.provider import order_in
from tests.support.wire import Says


def is_a_sight_test(seen):
    return bool(seen.images) and not any("<record" in text for text in seen.user_texts)


def seeing(script=order_in):
    """Return a script that reads the test image back, and leaves all else to another."""
    return lambda seen: Says(digits_on(seen.images[0])) if is_a_sight_test(seen) else script(seen)


def digits_on(content):
    """Read a row of digits, by which of our own each looks most like."""
    ink = ImageOps.invert(Image.open(BytesIO(content)).convert("L"))
    ImageDraw.Draw(known := Image.new("L", (1200, 200))).text((0, 0), "0123456789", 255, ImageFont.load_default(130))
    models = _glyphs(known)
    distances = ([ImageStat.Stat(ImageChops.difference(one, model)).sum for model in models] for one in _glyphs(ink))
    return "".join(str(found.index(min(found))) for found in distances)


def _glyphs(ink):
    runs = groupby(enumerate(ink.getprojection()[0]), lambda column: column[1])
    columns = ([x for x, _ in run] for is_inked, run in runs if is_inked)
    glyphs = (ink.crop((xs[0], 0, xs[-1] + 1, ink.height)) for xs in columns)
    return [glyph.crop(glyph.getbbox()).resize((16, 24)) for glyph in glyphs]


def sizes_in(seen):
    return [Image.open(BytesIO(content)).size for content in seen.images]


def pages_in(seen):
    """The number of each page of `scanned` that a request has an image of."""
    return [round((255 - Image.open(BytesIO(content)).convert("L").getpixel((0, 0))) / 8) for content in seen.images]


def scanned(*texts, size=(200, 280), id="a"):
    """An input with a page for each text, as if OCR had read that. Each page's grey tells its number."""
    frames = [Image.new("L", size, 255 - 8 * number) for number in range(1, len(texts) + 1)]
    content = saved(frames[0].save, "TIFF", save_all=True, append_images=frames[1:], compression="tiff_deflate")
    hashed = file_hash(content)
    body = Content.printed(Page(text, 0, 0, Picture(hashed, at, 0, *size, True)) for at, text in enumerate(texts))
    return Input(id, body.text, page_bounds=dump_pages(body.pages), files={hashed: content})


def no_worker_process():
    """Have files read and pages drawn in this process, since starting another takes longer than all the rest."""
    # The PDF library serves only one thread at a time.
    one_at_a_time = Lock()

    def stream(_, function, *arguments):
        with one_at_a_time:
            result = resolve_name(function)(*arguments)
            return list(result) if isgenerator(result) else [result]

    return patch.object(Worker, "stream", stream)


def tried(project, *inputs):
    """What the project's models make of some inputs, with no database, and those models."""
    pipeline = Pipeline.load(project.file)
    models = ModelChain(Brief.load(pipeline), pipeline.models, pipeline.run, StopSignal())
    with no_worker_process():
        return extract_rows(models, inputs), models


def searchable(*texts, typed=""):
    """A PDF of scans, each under a scanner's reading of it. With `ocr = false`, that is taken as it is."""

    def page(text):
        def draw(canvas):
            paper = Image.new("L", (595, 842), 250)
            for number, line in enumerate(text.split("\n")):
                ImageDraw.Draw(paper).text((50, 92 + 24 * number), line, 0, ImageFont.load_default(16), anchor="ls")
            canvas.drawImage(ImageReader(paper), 0, 0, 595, 842)
            canvas.drawString(50, 400, typed)
            canvas.setFontSize(16)
            for number, line in enumerate(text.split("\n")):
                canvas.drawString(50, 750 - 24 * number, line, mode=3)

        return draw

    return pdf(*map(page, texts))


def has_base64(text):
    return bool(re.search(r"iVBORw0|/9j/|[A-Za-z0-9+/]{80}", text))
