"""What a drawing shows: pictures, text boxes, charts, diagrams and embedded objects."""

from collections.abc import Callable, Iterator

from extract.records import Matters
from extract.sources.documents.word.backdrops import OLD_SHAPES, style_of
from extract.sources.documents.word.charts import chart_text, diagram_text, words_in
from extract.sources.documents.word.context import WordFile
from extract.sources.documents.word.embedded import embedded_file, is_read
from extract.sources.documents.word.package import (
    Element,
    Part,
    attributes,
    child,
    children,
    holds,
    link_id,
    name_of,
    says_yes,
    within,
)


class Drawings:
    """Reads the drawings of one part. `text_of_box` takes a text box and its shape, and gives its text."""

    def __init__(self, file: WordFile, part: Part, text_of_box: Callable[[Element, Element], str]) -> None:
        self._inserts, self._images, self._part, self._text_of_box = file.inserts, file.images, part, text_of_box

    def shown(self, element: Element, shape: Element | None = None) -> Iterator[str]:
        """Give the text of each thing in a drawing, or its mark. `shape` is the one that the element is in."""
        name = name_of(element)
        shape = element if shape is None or name in ("wsp", "pic", *OLD_SHAPES) else shape
        if _is_hidden(element) or name == "shapetype":
            return
        match name:
            case "txbxContent":
                yield self._text_of_box(element, shape)
            case "txBody":
                yield words_in(element)
            case "textpath":
                yield element.get("string", "")
            case "blip" | "imagedata":
                yield self._images.shown(element, shape, self._part)
            case "chart" | "relIds":
                yield self._chart_or_diagram(element)
            case "contentPart":
                self._inserts.not_read("It has handwriting. Save it as PDF.", Matters.IF_LACKING)
            case "object" if (text := self._object(element)) is not None:
                yield text
            case _:
                for inner in children(element):
                    yield from self.shown(inner, shape)

    def _chart_or_diagram(self, element: Element) -> str:
        is_a_chart = name_of(element) == "chart"
        part = self._part.linked(link_id(element, "id" if is_a_chart else "dm"))
        if not part.is_there:
            self._inserts.not_read("A chart or a diagram is missing. Save the file again in Word.", Matters.ALWAYS)
            return ""
        if is_a_chart and not holds(part.root, "v"):
            self._inserts.not_read("A chart has no saved data. Save the file as PDF.", Matters.IF_LACKING)
        return chart_text(part) if is_a_chart else diagram_text(part.root)

    def _object(self, element: Element) -> str | None:
        """Attach an embedded file, and return what stands in its place. None leaves that to its picture."""
        if child(element, "control") is not None:
            self._inserts.not_read("It has ActiveX controls. Save it as PDF.", Matters.IF_LACKING)
        if (link := next(within(element, "OLEObject", "objectEmbed"), None)) is None:
            return None
        about = {name.lower(): text.lower() for name, text in attributes(link).items()}
        if about.get("progid", "").startswith("equation."):
            self._inserts.not_read("It has equations of the older kind. Convert them in Word.", Matters.IF_LACKING)
            return "[Equation]"
        file = embedded_file(self._part.linked(link_id(link)))
        is_an_icon = about.get("drawaspect") == "icon" or about.get("progid") == "package"
        # Its picture would say the same once more, so that is read only where the file is not.
        if not is_an_icon and not is_read(file, self._inserts.options):
            return None
        if file not in self._inserts.document.attachments:
            self._inserts.document.attachments.append(file)
        return f"[Attachment: {file.name}]"


def _is_hidden(element: Element) -> bool:
    about = next(
        (part for part in children(element) if name_of(part) in ("docPr", "cNvPr")), child(element, "nvPicPr", "cNvPr")
    )
    return says_yes(attributes(about).get("hidden")) or style_of(element).get("visibility") == "hidden"
