"""Listing a source's files, on a disk or behind a URL."""

from extract.sources.folders.folder import ListedFile
from extract.sources.folders.listing import Listing, is_input, read_with
