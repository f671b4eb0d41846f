"""Picture files, pictures inside other documents, and drawing a page for a model."""

import random
from io import BytesIO

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageOps

from extract.pages import Picture
from extract.records import Matters
from extract.sources.documents import frames, pictures
from extract.sources.documents.drawing import draw
from extract.sources.reading import Ocr, ReadOptions, Unreadable, limits
from extract.text import PAGE_BREAK
from tests.support.documents import pdf, saved, written

WITH_OCR, WITHOUT_OCR = ReadOptions(ocr=Ocr()), ReadOptions(ocr=None)
TOTAL = written("Total due 4820.50")
BLANK = Image.new("L", (600, 800), 240)
SIDEWAYS = Image.Exif()
SIDEWAYS.update({0x0112: 6, 0x010F: "Secret camera"})


def png(image):
    return saved(image.save, "PNG")


def tiff(*pages):
    first, *others = (page.copy() for page in pages)
    return saved(first.save, "TIFF", save_all=True, append_images=others)


def photo(width, height):
    colours = Image.frombytes("RGB", (5, 4), random.Random(0).randbytes(60))
    return saved(colours.resize((width, height), Image.BICUBIC).save, "JPEG")


def ink_alone():
    image = Image.new("RGBA", TOTAL.size, "black")
    image.putalpha(ImageOps.invert(TOTAL))
    return image


def unlikeness(one, other):
    """Return the share of the pixels that differ much."""
    assert one.size == other.size
    return sum(ImageChops.difference(one.convert("L"), other.convert("L")).histogram()[100:]) / one.width / one.height


def test_scans_are_read_with_no_set_up_and_a_photo_with_no_writing_is_incomplete(project, provider):
    project.write("in/phone.JPG", saved(written("2 from Acme").rotate(90, expand=True).save, "JPEG", exif=SIDEWAYS))
    project.write("in/photo.jpg", photo(300, 200))
    project.write("in/blank.png", png(BLANK))
    project.write("in/new-kind.webp", saved(TOTAL.save, "WEBP"))
    project.configure(source={"path": "in"}, model={"images": "off"})
    project.run()
    assert project.column("qty") == {"phone.JPG": 2}
    assert {id: reject["reason"] for id, reject in project.rejects().items()} == {
        "photo.jpg": "incomplete",
        "blank.png": "unreadable",
    }


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(saved(TOTAL.rotate(90, expand=True).save, "JPEG", exif=SIDEWAYS), id="turned by EXIF"),
        pytest.param(saved(TOTAL.convert("I").point(lambda v: v * 257).convert("I;16").save, "PNG"), id="16 bits"),
        pytest.param(
            saved(TOTAL.convert("I").point(lambda v: v * 16).convert("I;16").save, "TIFF"), id="12 of 16 bits"
        ),
        pytest.param(saved(TOTAL.convert("CMYK").save, "JPEG"), id="CMYK"),
        pytest.param(saved(TOTAL.resize((TOTAL.width, TOTAL.height // 2)).save, "TIFF", dpi=(200, 100)), id="fax"),
        pytest.param(png(ink_alone()), id="transparent"),
        *(pytest.param(saved(TOTAL.save, kind), id=kind) for kind in ("WEBP", "GIF", "BMP")),
    ],
)
def test_a_picture_is_taken_as_a_viewer_shows_it(content):
    assert unlikeness(frames.shown_frame(frames.open_picture(content), 0), TOTAL) < 0.02


def test_each_frame_of_a_tiff_is_a_page_and_a_blank_one_has_nothing():
    content = tiff(TOTAL, BLANK, written("Last page").rotate(180))
    document = pictures.read(content, WITH_OCR)
    assert document.body.text.split(PAGE_BREAK) == ["Total due 4820.50", "", "Last page"]
    drawn = [(page.picture.frame, page.picture.turn, page.picture.adds_to_text) for page in document.body.pages]
    assert drawn == [(0, 0, True), (1, 0, False), (2, 180, True)]
    assert (document.unread, list(document.files.values())) == ([], [content])


def test_a_scanned_forms_boxes_say_which_is_ticked():
    form = written("Accept the offer\nDecline the offer", margin=60)
    pen = ImageDraw.Draw(form)
    for top in (63, 99):
        pen.rectangle((24, top, 44, top + 20), outline="black", width=2)
    pen.line([(28, 110), (33, 115), (41, 103)], "black", 2)
    text = pictures.read(png(form), WITH_OCR).body.text
    assert " ".join(text.split()) == "[ ] Accept the offer [x] Decline the offer"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (png(TOTAL)[:-400], WITH_OCR, "cut off or damaged"),
        (png(TOTAL)[:20], WITH_OCR, "cut off or damaged"),
        (b"\0\0\0\x18ftypheic", WITH_OCR, "no PNG, JPEG"),
        (png(BLANK), WITH_OCR, "over 100,000 pixels"),
        (tiff(TOTAL, TOTAL, TOTAL), WITH_OCR, "It has 3 pages"),
        (png(TOTAL), WITHOUT_OCR, "take ocr = false out"),
    ],
    ids=["cut", "only a header", "HEIC", "too large", "too long", "no OCR"],
)
def test_a_file_that_cannot_be_read_gives_the_cause(monkeypatch, content, options, cause):
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 100_000)
    monkeypatch.setattr(limits, "PAGES", 2)
    with pytest.raises(Unreadable, match=cause):
        pictures.read(content, options)


# The picture, its text, whether it adds to that, and how it matters if it is not read.
EMBEDDED = {
    "tracking pixel": (saved(Image.new("P", (1, 1)).save, "GIF"), "", None, None),
    "icon": (png(written("in", margin=8)), "", None, None),
    "portrait": (photo(150, 150), "", None, None),
    "logo": (png(written("Alder Works")), "Alder Works", False, None),
    "signature": (png(written("Pat Jones\nTel 0113 496 0000")), "Pat Jones Tel 0113 496 0000", False, None),
    "amount": (png(TOTAL), "Total due 4820.50", True, None),
    "photo": (photo(520, 400), "[Picture]", True, None),
    "damaged photo": (photo(520, 400)[:2_000], "", None, Matters.ALWAYS),
    "damaged logo": (png(written("Alder Works"))[:300], "", None, Matters.NEVER),
    "HEIC": (b"\0\0\0\x18ftypheic" + bytes(9_000), "", None, Matters.IF_LACKING),
    "SVG of shapes": (b"<svg>" + b"<path d='M0 0h9'/>" * 500 + b"</svg>", "", None, None),
    "SVG with text": (b"<svg><text>Total 12</text></svg>", "", None, Matters.IF_LACKING),
}


@pytest.mark.parametrize("kind", EMBEDDED)
def test_an_embedded_picture_counts_for_what_it_is(kind):
    content, text, adds_to_text, matters = EMBEDDED[kind]
    document = pictures.read_embedded(content, WITH_OCR, "The picture a")
    assert " ".join(document.body.text.split()) == text
    pages = [
        (page.number, page.picture.adds_to_text, document.files[page.picture.file]) for page in document.body.pages
    ]
    assert pages == ([(None, adds_to_text, content)] if text else [])
    assert [(unread.message[:14], unread.matters) for unread in document.unread] == (
        [("The picture a:", matters)] if matters else []
    )


def test_without_ocr_an_embedded_picture_has_to_be_seen_unless_it_is_small():
    large, small = (pictures.read_embedded(EMBEDDED[kind][0], WITHOUT_OCR, "It") for kind in ("photo", "logo"))
    assert (large.body.text, [unread.matters for unread in large.unread]) == ("[Picture]", [Matters.UNLESS_SEEN])
    assert (small.body.text, small.unread) == ("", [])


def test_a_frame_is_drawn_upright_at_the_size_and_with_no_metadata():
    content = saved(TOTAL.save, "JPEG", exif=SIDEWAYS, comment="Secret remark", xmp=b"<Secret/>")
    size = 2 * TOTAL.width, 2 * TOTAL.height
    media_type, drawn = draw(content, Picture("", 0, 270, *TOTAL.size, True), *size)
    assert (media_type, b"Secret" in drawn, b"Exif" in drawn) == ("image/jpeg", False, False)
    assert unlikeness(Image.open(BytesIO(drawn)), TOTAL.resize(size)) < 0.01


def test_a_pdfs_page_is_drawn_turned_and_with_its_forms_values():
    def drawn(value):
        form = pdf("First", lambda canvas: canvas.acroForm.textfield(value=value, x=20, y=760, fontSize=30))
        return Image.open(BytesIO(draw(form, Picture("", 1, 90, 842, 595, False), 421, 298)[1]))

    left, _, _, bottom = ImageChops.difference(filled := drawn("4820"), drawn("")).getbbox()
    assert (filled.size, left > 350, bottom < 80) == ((421, 298), True, True)
