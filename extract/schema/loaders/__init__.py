"""Making a schema from a Python file, a class or a JSON Schema."""

from extract.schema.loaders.load import ValuesWithInstance, load_schema, schema_of_class, split_reference
