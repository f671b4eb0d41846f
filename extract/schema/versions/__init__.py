"""What makes a stored row stale, and how a stored answer fits a schema that has changed."""

from extract.schema.versions.fingerprint import UNKNOWN, Baseline, Definition, SchemaVersion, hash_of, objects_in
from extract.schema.versions.refit import outdated_fields, paths_in, refitted, refitted_corrections, with_removed_fields
from extract.schema.versions.renames import Rename, Renamer, definitions_before, recognised
from extract.schema.versions.rules import rules_of_document, rules_of_model
