"""Files that are one record each, and mailboxes of them. `reading/formats.py` names the reader of each kind."""

from extract.sources.documents.records import DocumentReader
