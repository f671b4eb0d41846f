"""What makes a stored row stale, and how a stored answer fits a schema that has changed."""

from extract.schema.versions.definition import Baseline, Definition
from extract.schema.versions.fingerprint import hash_of
from extract.schema.versions.refit import refitted, refitted_corrections, with_removed_fields
from extract.schema.versions.renames import Rename, Renamer, is_declared, models_at, names_at
from extract.schema.versions.rules import rules_of_document, rules_of_model
from extract.schema.versions.version import UNKNOWN, SchemaVersion, fields_to_fill, objects_in, paths_in
