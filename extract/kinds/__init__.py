"""`[kinds]`: dividing each record into documents, and giving each to the table of its kind.

The inbox's store has the records. Each kind has an ordinary store, whose inputs are documents that are cut out of them.
"""

from extract.kinds.briefs import briefs_of
from extract.kinds.filing import Filing, InboxWriter, division_of
from extract.kinds.queue import InboxQueue, reopen_for_new_kinds
from extract.kinds.switching import inbox_from_a_table
