"""A schema's types, and the tables and columns that they go into."""

from extract.schema.layout.column_kinds import KINDS, Kind, clock_time, kind_of, kind_of_node
from extract.schema.layout.table_layout import (
    BOOKKEEPING,
    HIDDEN,
    MAX_COLUMNS,
    PAGES_COLUMN,
    RECORD_COLUMN,
    Child,
    Column,
    TableLayout,
    column_name,
    fitted_name,
    layout_of,
    match_column,
    origin_columns,
)
from extract.schema.layout.type_nodes import (
    ANY_VALUE,
    Field,
    TypeNode,
    TypeUnion,
    has_lists,
    inner_schemas,
    map_subschemas,
    models_inside,
    named_choices,
    repointed,
    subschemas,
    target_of,
    type_graph,
    with_definitions,
)
