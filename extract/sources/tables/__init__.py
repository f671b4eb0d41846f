"""Files that hold many records."""

from extract.sources.tables.delimited import read_delimited
from extract.sources.tables.excel.records import read_excel
