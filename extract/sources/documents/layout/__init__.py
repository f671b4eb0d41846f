"""From the places of a page's words to its text, be they a PDF's own or what OCR has read."""

from extract.sources.documents.layout.page import laid_out, turn_of
from extract.sources.documents.layout.pieces import Piece
