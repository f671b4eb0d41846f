"""What every reader needs: formats, limits, opening a file, worker processes, and making a record of cells."""

from extract.sources.reading import formats, limits
from extract.sources.reading.assembly import Assembler, Places, hashed_id
from extract.sources.reading.columns import (
    DEFAULT_ID,
    ROWS_SEARCHED,
    RepeatedHeader,
    Row,
    Table,
    filled,
    folded,
    is_header,
    likeliest_header,
    missing_column,
    position,
)
from extract.sources.reading.compressed import Unpacked
from extract.sources.reading.document import Attachment, Document, Ocr, ReadOptions, Unreadable, too_many_bytes
from extract.sources.reading.formats import COMPRESSED, DOCUMENTS, MAILBOX, ending_of
from extract.sources.reading.office import OLE_START, links_of, main_part, parse_xml, target_of
from extract.sources.reading.opening import (
    BOM,
    SOURCE_ENCODING,
    Openable,
    OutOfReach,
    bounded_lines,
    check_stop,
    open_text,
    unreadable,
)
from extract.sources.reading.source_file import SourceFile
from extract.sources.reading.temporary_copy import PIECE_BYTES, nameless_copy, on_disk
from extract.sources.reading.values import JsonNumber, JsonPairs, as_text
from extract.sources.reading.worker import Worker, WorkerFailed, restart_clock
