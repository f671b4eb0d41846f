"""The questions that models were asked, with their answers, and the history of runs."""

from extract.store.tasks import answers, runs, texts
from extract.store.tasks.learned_checks import load_checks, save_checks
from extract.store.tasks.runs import new_run_id, spending_in_all, spending_of, update_run
