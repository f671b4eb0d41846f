"""From the places of a page's words to its text, be they a PDF's own or what OCR has read."""

from extract.sources.documents.layout.directions import turn_of, turned
from extract.sources.documents.layout.page import laid_out
from extract.sources.documents.layout.pieces import Piece
from extract.sources.documents.layout.tables import Tables
