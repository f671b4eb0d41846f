"""What every reader needs: formats, limits, opening a file, worker processes, and making a record of cells.

Every run and every worker imports this, so it loads no library. `office` needs lxml and `worker` multiprocessing, so
those two are imported by their names.
"""

from extract.sources.reading import formats, headers, limits, opening
from extract.sources.reading.assembly import Assembler, JsonNumber, JsonPairs, Places, SourceFile, as_text, hashed_id
from extract.sources.reading.document import (
    Attachment,
    Document,
    Ocr,
    OtherFormat,
    ReadOptions,
    Unreadable,
    find_ocr,
    too_many_bytes,
)
from extract.sources.reading.formats import COMPRESSED, DOCUMENTS, MAILBOX, ending_of, is_plain_text
from extract.sources.reading.headers import Row, Table, count_values, folded, position
from extract.sources.reading.opening import BOM, Openable, OutOfReach, check_stop, on_disk, unreadable
