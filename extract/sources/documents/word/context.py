"""What reading a paragraph needs: from its file, from the story that it is in, and from where it stands."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from extract.sources.documents.inserts import Inserts
from extract.sources.documents.word.backdrops import Backdrops
from extract.sources.documents.word.fields import BoundValues, Field
from extract.sources.documents.word.images import Images
from extract.sources.documents.word.notes import Notes
from extract.sources.documents.word.numbering import Counter, Numbering
from extract.sources.documents.word.package import Part
from extract.sources.documents.word.paints import CLEAR, Behind, Palette
from extract.sources.documents.word.styles import NO_FORMATTING, Formatting, Styles
from extract.sources.reading import Document


class WordFile:
    """What all the stories of one document share. `read_word` reads another document that is inserted in it."""

    def __init__(
        self, main: Part, margins: list[Part], inserts: Inserts, read_word: Callable[[bytes], Document]
    ) -> None:
        self.inserts, self.read_word = inserts, read_word
        self.styles = Styles(main.of_kind("styles").root)
        self.numbering = Numbering(main.of_kind("numbering").root, self.styles)
        self.palette = Palette(main.of_kind("theme").root, main.of_kind("settings").root)
        self.backdrops = Backdrops(main.root, [margin.root for margin in margins], self.palette)
        self.notes, self.bound, self.images = Notes(main, inserts), BoundValues(main), Images(inserts)
        # All text boxes are one story, as far as their lists go.
        self.counter_of_boxes = Counter(self.numbering, self.styles)


@dataclass
class Progress:
    """What one story's earlier paragraphs leave to the next."""

    counter: Counter
    # Those that have begun and not ended. One may reach over many paragraphs.
    fields: list[Field] = field(default_factory=list)
    # How many AUTONUM fields it has had.
    automatic_numbers: int = 0


class Surroundings(NamedTuple):
    """What a paragraph or a table has from where it stands."""

    part: Part
    # The fill of the page, the cell or the box that it is in.
    fill: Behind
    # The fills of the shapes that may lie between that and its text.
    floating: Behind = CLEAR
    table: Formatting = NO_FORMATTING
