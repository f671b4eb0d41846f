"""A reviewer's decision as plain data, and the one way from there into the store.

Nothing here knows how the decision was made, be it in a spreadsheet or on a page.
"""

from extract.review.decisions.plain import Action, Decision, Result, Status, as_decided, prefilled
from extract.review.decisions.taking import take_decisions, take_page
