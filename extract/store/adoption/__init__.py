"""Adopting a table that release 1.0 or 2.0 has written. Only such a table makes a command import this package.

A migration changes our own tables, and sees nothing else. What is left needs the pipeline's lock, its schema or its
source. It is done here, by storing what today's release would have stored, so that other code need not know of it.
"""

from extract.store.adoption.decimals import convert_text_decimals
from extract.store.adoption.documents import ForgottenFiles
from extract.store.adoption.schemas import are_held_together, guessed_version, version_found_by_fingerprint
from extract.store.adoption.source import Adoption
