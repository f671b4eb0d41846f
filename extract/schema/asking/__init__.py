"""What a model is told, and the schemas in which it is asked."""

from extract.schema.asking.brief import Brief
from extract.schema.asking.copied_values import example_values
from extract.schema.asking.dialects import (
    ANTHROPIC,
    LOOSE,
    OPENAI,
    Dialect,
    answer_schema,
    in_dialect,
    obstacles,
    unenforced,
)
from extract.schema.asking.fill import ITEM_NUMBER, FillSchema
from extract.schema.asking.partial import value_at
