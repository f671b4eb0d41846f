"""Where a value stands in a text, however the text spells it."""

from extract.grounding import spelling
from extract.grounding.date_forms import days_without_a_year
from extract.grounding.folding import CharacterTable, folded, is_invisible
from extract.grounding.key_passages import GAP, for_review, passages, places_of
from extract.grounding.locate import TextIndex, as_number, scalars_by_path, scalars_of
from extract.grounding.spelling import (
    TRUTH_WORDS,
    Unreadable,
    clocks_written,
    days_written,
    numbers_in,
    numbers_written,
)
from extract.grounding.word_edges import words_of
