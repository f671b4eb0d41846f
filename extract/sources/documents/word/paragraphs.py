"""What one paragraph shows: its number, its runs, and the fields, notes and drawings among them."""

import re
from collections.abc import Callable, Iterable

from extract.records import Matters
from extract.sources.documents.inserts import is_a_mark, without_marks
from extract.sources.documents.notation import in_capitals
from extract.sources.documents.symbols import PRIVATE_START, as_drawn, signs_of
from extract.sources.documents.word.backdrops import style_of
from extract.sources.documents.word.context import Progress, Surroundings, WordFile
from extract.sources.documents.word.drawings import Drawings
from extract.sources.documents.word.equations import Equations
from extract.sources.documents.word.fields import Field, character, chosen_in
from extract.sources.documents.word.lines import Line
from extract.sources.documents.word.package import EMUS, Element, attributes, child, children, link_id, name_of, points
from extract.sources.documents.word.styles import Properties, has, merged, setting

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_NOT_SHOWN = {"del", "moveFrom", "pPr", "sdtPr", "sdtEndPr"}
_FONTS = ("font ascii", "font hAnsi", "font cs", "font eastAsia")
_PRIVATE = re.compile("[\uf020-\uf0ff]")
# These are pasted in without their fonts, as the bullets and gaps of a list.
_STRAYS = {0xF020: " ", 0xF0B7: "•", 0xF0A7: "▪", 0xF0D8: "➢"}
_NOT_DRAWN = {0xAD: None, 0x200B: None, 0xFEFF: None, 0xA0: " ", 0x0A: " ", 0x0D: " "}
# Any other bullet says no more than a dot does.
_TELLING_BULLETS = re.compile(r"[☐☑☒✓✔✗✘❑❒□*+-]|[^o]\w.*|\w[^\n]+|[^\Wo]")


class Paragraph:
    """Reads a paragraph into `line`. `text_of_box` reads a text box in it."""

    def __init__(
        self,
        element: Element,
        file: WordFile,
        progress: Progress,
        around: Surroundings,
        text_of_box: Callable[[Element, Surroundings], str],
    ) -> None:
        self._element, self._file, self._progress, self._around = element, file, progress, around
        self._text_of_box = text_of_box
        self._own = child(element, "pPr")
        self._formatting = self._file.styles.of_paragraph(self._own, around.table)
        behind = self._file.backdrops.anywhere if "framePr" in self._formatting.paragraph else around.fill
        self._behind = self._file.palette.shaded(self._formatting.paragraph, behind) | around.floating
        self._mark = self._file.styles.of_run(child(self._own, "rPr"), self._formatting)
        self.is_deleted = "del" in self._mark or "moveFrom" in self._mark
        is_a_drop_cap = self._formatting.paragraph.get("framePr", {}).get("dropCap", "none") != "none"
        # Whether its text goes on in the next paragraph's line.
        self.runs_on = self.is_deleted or has(self._mark, "vanish") or is_a_drop_cap
        self.ends_section = child(self._own, "sectPr") is not None
        self.line = Line()
        # An equation may stand in place of a paragraph.
        self._read(children(element) if name_of(element) == "p" else [element], self.line)

    def label(self) -> str:
        """Count it if it is an item of a list, and return its number or bullet, indented by its level."""
        if self.is_deleted or (self.ends_section and child(self._element, "r") is None):
            return ""
        language = (setting(self._mark, "lang") or "en").partition("-")[0].lower()
        if not (label := self._progress.counter.label(self._own, self._formatting.paragraph, language)):
            return ""
        # A heading that runs on into its clause has a hidden end, and still its number.
        mark = merged(self._mark, {"vanish": {"val": "0"}} if self.line.text.strip() else {}, label.level.run)
        if has(mark, "vanish") or not self._file.palette.is_legible(mark, self._behind) or not label.text.strip():
            return ""
        text = as_drawn(label.text, setting(mark, "font ascii") or "")
        if label.level.kind == "bullet":
            if not self.line.text.strip():
                return ""
            text = text if _TELLING_BULLETS.fullmatch(text) else "•"
        return f"{'  ' * label.depth}{' '.join(text.split())} "

    def _read(self, elements: Iterable[Element], line: Line) -> Line:
        for element in elements:
            name, start = name_of(element), len(line.spans)
            if name == "r":
                self._run(element, line)
            elif name == "oMath":
                self._equation(element, line)
            elif name == "subDoc":
                self._file.inserts.not_read("A part of it is in another file. Save it as PDF.", Matters.ALWAYS)
            elif name == "fldSimple":
                self._begin(Field([attributes(element).get("instr", "")]), line).end_code()
                self._end(self._properties(child(element, "r")), self._read(children(element), line))
            elif name not in _NOT_SHOWN:
                if name == "sdt":
                    self._file.bound.fill(element)
                self._read(children(element), line)
                if name == "hyperlink" and (id := link_id(element)):
                    address, place = self._around.part.linked(id).name, attributes(element).get("anchor")
                    line.add_address(f"{address}#{place}" if place else address, start)
        return line

    def _equation(self, equation: Element, line: Line) -> None:
        text = Equations(lambda run: self._run(run, Line()).text).written(equation)
        before = equation.getprevious()
        is_one_of_several = before is not None and name_of(before) == "oMath"
        # A number before it, as in 2 and a half, must not run into its own.
        follows_digit = bool(line.spans) and line.spans[-1].text[-1].isdigit() and text[:1].isdigit()
        self._add(("\n" if is_one_of_several else " " if follows_digit else "") + text, line)

    def _properties(self, run: Element | None) -> Properties:
        # A run in an equation has two sets of them.
        own = next((part for part in children(run, "rPr") if "math" not in str(part.tag)), None)
        return self._file.styles.of_run(own, self._formatting)

    def _run(self, run: Element, line: Line) -> Line:
        properties = self._properties(run)
        for element in children(run):
            name = name_of(element)
            if name == "fldChar":
                self._field_mark(element, properties, line)
            elif (field := self._open_code()) is not None:
                field.code.append((element.text or "") if name in ("instrText", "t") else "")
            elif name == "t":
                self._text(element.text or "", properties, line)
            elif name != "rPr" and not has(properties, "vanish"):
                self._other(element, name, properties, line)
        return line

    def _other(self, element: Element, name: str, properties: Properties, line: Line) -> None:
        """Add something in a run that is not plain text."""
        if name in _CHARACTERS:
            self._add(_CHARACTERS[name], line)
        elif name == "sym":
            about = attributes(element)
            code = int(about["char"], 16) if re.fullmatch("[0-9a-fA-F]{1,5}", about.get("char", "")) else 0
            fonts = {slot: {"val": about["font"]} for slot in _FONTS if "font" in about}
            self._text(character(code), merged(properties, fonts), line)
        elif name in _NOTES:
            self._add(self._file.notes.mark(_NOTES[name], element), line)
        elif name == "ruby":
            self._read(children(child(element, "rubyBase")), line)
            reading = self._read(children(child(element, "rt")), Line()).text.strip()
            self._add(reading and f"({reading})", line)
        elif name in ("drawing", "pict", "object", "contentPart"):
            self._drawing(element, line)
        elif name in ("ins", "moveTo"):
            self._run(element, line)

    def _text(self, text: str, properties: Properties, line: Line) -> None:
        if fields := self._progress.fields:
            fields[-1].has_result |= bool(text)
        if not text or has(properties, "vanish"):
            return
        if not self._file.palette.is_legible(properties, self._behind):
            # It still takes its room.
            line.add(" ")
            return
        line.add(self._as_drawn(without_marks(text), properties).translate(_NOT_DRAWN), properties)

    def _as_drawn(self, text: str, properties: Properties) -> str:
        fonts = [setting(properties, slot) or "" for slot in _FONTS]
        if any(map(signs_of, fonts)):
            private = next(filter(signs_of, fonts))
            text = "".join(
                as_drawn(one, fonts[0] if one.isascii() else private if ord(one) >= PRIVATE_START else fonts[1])
                for one in text
            )
        elif has(properties, "caps"):
            text = in_capitals(text)
        if not text.isascii() and _PRIVATE.search(text := text.translate(_STRAYS)):
            message = f"It has a sign in the font {fonts[0] or 'of its text'}, which is not known. Save it as PDF."
            self._file.inserts.not_read(message, Matters.IF_LACKING)
            return _PRIVATE.sub("\ufffd", text)
        return text

    def _add(self, text: str, line: Line) -> None:
        if self._open_code() is None:
            line.add(text)

    def _drawing(self, drawing: Element, line: Line) -> None:
        def text_of_box(box: Element, shape: Element) -> str:
            fill = self._file.palette.of_shape(shape) or self._file.backdrops.anywhere
            return self._text_of_box(box, Surroundings(self._around.part, fill))

        texts = list(filter(str.strip, Drawings(self._file, self._around.part, text_of_box).shown(drawing)))
        if offsets := _offsets_of(drawing):
            line.floating += ((offsets, text) for text in texts)
            return
        for text in texts:
            line.add(f"\n{text}\n" if "\n" in text or len(texts) > 1 else text if is_a_mark(text) else f" {text} ")

    def _open_code(self) -> Field | None:
        """Return the field whose code is being read. What a field inside that shows is a part of the code."""
        return next((field for field in reversed(self._progress.fields) if not field.is_past_code), None)

    def _field_mark(self, mark: Element, properties: Properties, line: Line) -> None:
        kind = attributes(mark).get("fldCharType")
        if kind == "begin":
            self._begin(Field(), line)
            if (choice := chosen_in(child(mark, "ffData"))) is not None:
                self._progress.fields[-1].end_code()
                self._sign(choice, properties, line)
        elif kind == "separate" and self._progress.fields:
            self._progress.fields[-1].end_code()
        elif kind == "end":
            self._end(properties, line)

    def _begin(self, field: Field, line: Line) -> Field:
        field.start = len(line.spans)
        self._progress.fields.append(field)
        return field

    def _end(self, properties: Properties, line: Line) -> None:
        if not self._progress.fields:
            return
        field = self._progress.fields.pop()
        if self._open_code() is None:
            if not field.has_result:
                self._sign(self._drawn(field), properties, line)
            line.add_address(field.address, field.start)

    def _sign(self, text: str, properties: Properties, line: Line) -> None:
        """Add what Word draws itself, whatever the font around it."""
        if self._open_code() is None:
            self._text(text, merged(properties, {slot: {} for slot in _FONTS}), line)

    def _drawn(self, field: Field) -> str:
        kind = field.words[0].upper()
        if kind in ("LISTNUM", "AUTONUMLGL", "AUTONUMOUT"):
            self._file.inserts.not_read(f"It has numbers from {kind} fields. Save it as PDF.", Matters.IF_LACKING)
        self._progress.automatic_numbers += kind == "AUTONUM"
        return f"{self._progress.automatic_numbers}." if kind == "AUTONUM" else field.drawn()


def _offsets_of(drawing: Element) -> tuple[float, float] | None:
    """Return how far down and across a drawing floats, or None if it stands in its line."""
    if (anchor := child(drawing, "anchor")) is not None:
        down, across = (child(anchor, f"position{way}", "posOffset") for way in "VH")
        return points(getattr(down, "text", None), EMUS), points(getattr(across, "text", None), EMUS)
    for style in map(style_of, children(drawing)):
        if style.get("position") == "absolute":
            return points(style.get("margin-top"), 1), points(style.get("margin-left"), 1)
    return None
