"""Excel workbooks, as tables and as text."""

from extract.sources.tables.excel.records import read_excel
