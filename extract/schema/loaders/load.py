"""Load a schema of either kind."""

from functools import partial
from pathlib import Path

from extract.errors import SchemaError
from extract.schema.validation import Schema
from extract.usercode import run_loading, seconds_allowed

MAX_FILE_BYTES = 5_000_000


def split_reference(reference: str) -> tuple[Path, str | None]:
    """The file and the class of "file.py:Class"."""
    file, colon, class_name = reference.rpartition(":")
    return (Path(file), class_name) if colon and class_name.isidentifier() else (Path(reference), None)


def load_schema(reference: str, source: bytes | None = None) -> Schema:
    """`source` stands in for the file on a machine that does not have it."""
    path, class_name = split_reference(reference)
    path = path.absolute()
    if path.suffix.lower() not in (".py", ".json"):
        raise SchemaError(f"{path} is not a schema. Give a .py file of pydantic models or a .json JSON Schema.")
    # A mistake in the limit is reported before anything is sent.
    seconds_allowed()
    try:
        if source is None:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise SchemaError(f"{path} is over {MAX_FILE_BYTES:,} bytes. Check that it is the schema, not data.")
            source = path.read_bytes()
        if path.suffix.lower() == ".json":
            from extract.schema.loaders.document import DocumentSchema

            return DocumentSchema(path, source)
        from extract.schema.loaders.python_file import schema_in_file

        return run_loading(partial(schema_in_file, path, source, class_name), path)
    except OSError as error:
        raise SchemaError(
            f"Cannot read the schema {path}: {error.strerror}. In a pipeline file, `schema` is relative to that file."
        ) from None
    except RecursionError:
        raise SchemaError(f"{path} is nested too deeply, or extends itself. Flatten it.") from None
