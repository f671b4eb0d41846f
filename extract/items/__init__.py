"""`many = true`: a record is asked for a list, and each item of that list is a row of its own.

A record's own entry in the ledger then stands for its list. Once the list is answered, each item gets an entry, and
with it the values that the list gave. Each is then an ordinary job, which takes a request only if those values fail.
"""

from extract.items.goals import ItemList
from extract.items.queue import ItemQueue
from extract.items.reviewing import add_item, text_for_review
from extract.items.storing import confirm_list, verdict_on_the_list
from extract.items.switching import OF_A_ROW, refuse_unless_emptied, turn_many_on
