"""Making a schema from a Python file, a class or a JSON Schema."""

from extract.schema.loaders.given_class import ValuesWithInstance, schema_of_class
from extract.schema.loaders.load import load_schema, split_reference
from extract.schema.loaders.masking import hides_any, is_masked_by_the_model, is_shown_by
