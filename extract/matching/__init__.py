"""`[match.FIELD]`: tying a value to an entry of the user's master table."""

from extract.matching.asked import candidates_of
from extract.matching.choices import chosen_for
from extract.matching.master import Entry
from extract.matching.masters import Masters
from extract.matching.matcher import Matcher
from extract.matching.mentions import mentions_in, values_by_path
from extract.matching.question import KEYS, Question, choosers_of, choosing_brief, goal_with, key_in
from extract.matching.tying import answered, faults_in, first_look
from extract.store.db import How
from extract.store.rows import Tie, question_store, ties_of
