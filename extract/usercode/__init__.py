"""Importing, reading and running the user's Python."""

from extract.usercode import time_limit
from extract.usercode.code import NO_CODE, Rules, SchemaCode, as_a_rule, definitions_in, meaning_of
from extract.usercode.neighbours import with_plain_names
from extract.usercode.project_files import ProjectFiles, changed_in, statements_in_cells
from extract.usercode.threads import in_daemon_thread, message_of
from extract.usercode.time_limit import TimedOut, awaited_within_limit, is_done_within, seconds_allowed
from extract.usercode.used_code import UsedCode, source_of, written_value
from extract.usercode.user_module import describe_crash, execute, guarded, run_loading, run_validators
