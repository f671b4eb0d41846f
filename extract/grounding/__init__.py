"""Where a value stands in a text, however the text spells it.

Which of its places is shown is chosen in `evidence`. That is imported by its own name, since a plain run does without.
"""

from extract.grounding import spelling
from extract.grounding.dates import clocks_written, days_without_a_year, days_written
from extract.grounding.folding import CharacterTable, folded, is_invisible
from extract.grounding.key_passages import GAP, for_review, passages, places_of
from extract.grounding.locate import TextIndex, as_number, index_of, scalars_by_path, scalars_of
from extract.grounding.masking import hides_any, is_masked_by_the_model, is_shown_by
from extract.grounding.near import NearIndex, is_near, near_index
from extract.grounding.numbers import numbers_in, numbers_written
from extract.grounding.spelling import TRUTH_WORDS, Unreadable
from extract.grounding.word_edges import words_of
