"""The questions that models were asked, with their answers, and the history of runs."""

from extract.store.tasks import runs, texts
from extract.store.tasks.open_tasks import (
    ON_THEIR_WAY,
    OpenTasks,
    add_tasks,
    ask_afresh,
    cancel_tasks,
    drop_tasks,
    end_tasks,
    has_task,
    keep_listed,
    keep_progress,
    open_tasks_of,
    rows_with_tasks,
    was_given_up,
)
from extract.store.tasks.runs import (
    key_of_a_prompt,
    load_checks,
    new_run_id,
    save_checks,
    spending_in_all,
    spending_of,
    update_run,
)
