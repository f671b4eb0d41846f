"""What a model is told, and the schemas in which it is asked."""

from extract.schema.asking.brief import Brief
from extract.schema.asking.copied_values import example_values
from extract.schema.asking.derived import as_list, value_at
from extract.schema.asking.fill import ITEM_NUMBER, FillSchema
from extract.schema.asking.item_list import ITEMS, as_rows
from extract.schema.asking.subsets import (
    ANTHROPIC,
    LOOSE,
    OPENAI,
    Subset,
    answer_schema,
    in_subset,
    obstacles,
    unenforced,
)
