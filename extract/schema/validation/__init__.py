"""A loaded schema, and the validation that every answer passes."""

from extract.schema.validation.base import Schema, blank_of, with_blanks
from extract.schema.validation.exact_validation import ExactValidator, errors_of
from extract.schema.validation.generate import SERIALIZED, has_secret, input_schema, output_schema
from extract.schema.validation.gold import Labelled, Pair, agree, field_names, listed_gold, read_gold, stated_pairs
from extract.schema.validation.lookups import Lookup, lookups_in
from extract.schema.validation.normalise import INSIDE_A_WORD, MAX_DEPTH, Normaliser, comparable
from extract.schema.validation.problems import wrong_choice
