"""The Batch API driver: each call collects what has finished, and submits what is pending."""

from extract.runner.batch.driver import InBatches
