"""Files that are one record each, and mailboxes of them."""

from extract.sources.documents.pdf.ocr import find_ocr
from extract.sources.documents.reader import DocumentReader
from extract.sources.documents.records import DocumentRecords
