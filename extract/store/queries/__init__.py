"""What `status`, `show` and the report read."""

from extract.store.queries.overview import Overview, Sample, overview_of
from extract.store.queries.record_history import RecordHistory, masked_evidence
from extract.store.queries.status import Status, models_of, status_of
