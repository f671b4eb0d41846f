"""A Word file's pictures, as much of each as is shown."""

import posixpath
import re
from io import BytesIO

from extract.records import Matters
from extract.sources.documents.inserts import Inserts, is_an_icon
from extract.sources.documents.word.backdrops import style_of
from extract.sources.documents.word.package import EMUS, Element, Part, attributes, child, link_id, name_of, points
from extract.sources.reading import Unreadable

_PIXELS_IN_A_POINT = 4 / 3
# Word describes a picture by the file that it came from.
_FILE_NAME = re.compile(r"[\\/]|\.\w{3,4}$")
_METAFILE = re.compile(rb"\x01\0\0\0.{36} EMF|\xd7\xcd\xc6\x9a|[\x01\x02]\0\x09\0\0[\x01\x03]", re.DOTALL)
# The library's codes for text or a picture that it leaves out. Its others are about lines and fills.
_LOSSES = ("glyph_index_text", "emfplus_text_skipped", "emfplus_unsupported_image", "unsupported_wmf_dib_record")
_SIDES = ("left", "top", "right", "bottom")
# What is cut off each of those sides, as a share of the picture.
Crop = tuple[float, ...]


class Images:
    def __init__(self, inserts: Inserts) -> None:
        self._inserts = inserts
        self._marks: dict[tuple[Part, Crop, tuple[float, ...]], str] = {}

    def shown(self, picture: Element, shape: Element, source: Part) -> str:
        """Return the mark of a picture that a shape in the part `source` has, or its description."""
        drawing = next(picture.iterancestors("{*}inline", "{*}anchor"), None)
        description = attributes(child(drawing, "docPr")).get("descr") or shape.get("alt", "")
        if drawing is None:
            sizes = (style_of(shape).get(name, "") for name in ("width", "height"))
            # In a group, a size has no unit and says nothing.
            sides = [points(size, 1) for size in sizes if size.endswith(("pt", "in"))]
        else:
            sides = [points(size, EMUS) for size in attributes(child(drawing, "extent")).values()]
        id = link_id(picture, "embed") or link_id(picture) or link_id(picture, "link")
        mark, size = "", tuple(side * _PIXELS_IN_A_POINT for side in sides)
        if id and not is_an_icon(size):
            if (key := (source.linked(id), _crop(picture), size)) not in self._marks:
                self._marks[key] = self._read(*key)
            mark = self._marks[key]
        return self._inserts.described(mark, "" if _FILE_NAME.search(description) else description)

    def _read(self, part: Part, crop: Crop, shown_size: tuple[float, ...]) -> str:
        name = f"The picture {posixpath.basename(part.name)}".strip()
        try:
            if not part.is_there:
                raise Unreadable("It is not in the file. Embed it, or save the file as PDF.")
            content = part.content
            in_pixels = self._drawn(content, name) if _METAFILE.match(content) else content
            return self._inserts.picture(_cropped(in_pixels, crop), name, shown_size)
        except Unreadable as failure:
            self._inserts.not_read(f"{name}: {failure}", Matters.IF_LACKING)
            return ""

    def _drawn(self, metafile: bytes, name: str) -> bytes:
        """Draw an EMF or WMF picture, which is how a table from another program is pasted. Raises Unreadable."""
        from metafile_render import MetafileError, render_metafile

        try:
            drawn = render_metafile(metafile, backend="replay")
        except MetafileError:
            raise Unreadable("It cannot be drawn. Save the file as PDF.") from None
        if any(problem.code in _LOSSES for problem in drawn.diagnostics):
            self._inserts.not_read(f"{name}: A part of it cannot be drawn. Save the file as PDF.", Matters.IF_LACKING)
        return drawn.data


def _crop(picture: Element) -> Crop:
    if name_of(picture) == "blip":
        cut = attributes(child(picture.getparent(), "srcRect"))
        shares = [
            points(text, 100 if text.endswith("%") else 100_000) for text in (cut.get(side[0], "") for side in _SIDES)
        ]
    else:
        shares = [
            points(text, 65_536 if text.endswith("f") else 1)
            for text in (picture.get(f"crop{side}", "") for side in _SIDES)
        ]
    return tuple(min(max(share, 0), 1) for share in shares)


def _cropped(content: bytes, crop: Crop) -> bytes:
    if not any(crop):
        return content
    # The import is here since most documents have no picture.
    from extract.sources.documents import frames

    try:
        picture = frames.shown_frame(original := frames.open_picture(content), 0)
    except Unreadable:
        return content
    left, top, right, bottom = (round(share * side) for share, side in zip(crop, picture.size * 2, strict=True))
    shown = picture.crop((left, top, max(picture.width - right, left + 1), max(picture.height - bottom, top + 1)))
    shown.save(file := BytesIO(), "JPEG" if original.format == "JPEG" else "PNG", quality=95)
    return file.getvalue()
