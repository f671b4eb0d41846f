"""What every reader needs: formats, limits, opening a file, worker processes, and making a record of cells.

Every run and every worker imports this, so it loads no library. `office` needs lxml, and is imported by its name.
"""

from extract.sources.reading import formats, limits
from extract.sources.reading.assembly import Assembler, JsonNumber, JsonPairs, Places, SourceFile, as_text, hashed_id
from extract.sources.reading.columns import (
    DEFAULT_ID,
    ROWS_SEARCHED,
    RepeatedHeader,
    Row,
    Table,
    count_values,
    folded,
    is_header,
    likeliest_header,
    missing_column,
    position,
)
from extract.sources.reading.document import (
    Attachment,
    Document,
    Ocr,
    ReadOptions,
    Unreadable,
    find_ocr,
    too_many_bytes,
)
from extract.sources.reading.formats import COMPRESSED, DOCUMENTS, MAILBOX, ending_of
from extract.sources.reading.opening import (
    BOM,
    PIECE_BYTES,
    SOURCE_ENCODING,
    Openable,
    OutOfReach,
    Unpacked,
    bounded_lines,
    check_stop,
    nameless_copy,
    on_disk,
    open_text,
    unreadable,
)
from extract.sources.reading.worker import Worker, WorkerFailed, restart_clock
