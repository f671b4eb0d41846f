"""What `status`, `show` and the report read."""

from extract.store.queries.overview import Overview, Sample, TableOverview, overview_of
from extract.store.queries.record_history import RecordHistory, masked_evidence, store_with
from extract.store.queries.status import (
    InboxStatus,
    Status,
    models_of,
    status_before_a_run,
    status_of,
    status_of_the_inbox,
)
