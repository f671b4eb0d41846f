"""What answers a task: a chat model at an endpoint, the embedded model, or a learned model."""

from extract.backends.base import AttemptLog, Backend, Findings, RunContext, Share
from extract.backends.prices import Price
from extract.backends.registry import backend_for
from extract.backends.stop_messages import left_unanswered
