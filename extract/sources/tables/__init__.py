"""Files that hold many records. `reading/formats.py` names the reader of each kind."""

from extract.sources.tables.delimited import read_delimited
