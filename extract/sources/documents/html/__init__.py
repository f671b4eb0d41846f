"""HTML as a browser shows it, in a page, a mail's body or a Word file."""

from extract.sources.documents.html.reader import (
    decoded_page,
    document_of,
    read,
    shown_address,
    text_of,
    without_links,
)
