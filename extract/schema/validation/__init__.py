"""A loaded schema, and the validation that every answer passes."""

from extract.schema.validation import generate
from extract.schema.validation.base import Lookup, Schema, blank_of, lookups_in, with_blanks
from extract.schema.validation.exact_validation import ExactValidator, errors_of
from extract.schema.validation.generate import SERIALIZED
from extract.schema.validation.gold import (
    ITEMS,
    Labelled,
    Pair,
    agree,
    field_names,
    gold_lines,
    label_in,
    listed_gold,
    read_gold,
    stated_pairs,
)
from extract.schema.validation.normalise import INSIDE_A_WORD, MAX_DEPTH, Normaliser, comparable
from extract.schema.validation.problems import wrong_choice
