"""Making a schema from a Python file, a class or a JSON Schema."""

from extract.grounding import is_masked_by_the_model
from extract.schema.loaders.load import ValuesWithInstance, load_schema, schema_of_class, split_reference
from extract.schema.validation.base import hides_any
