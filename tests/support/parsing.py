"""Fixtures for tests of what is done with documents, rather than of how they are read."""

import pytest

from extract.sources.documents.records import DocumentReader
from tests.support.seeing import no_worker_process


@pytest.fixture
def no_workers():
    with no_worker_process():
        yield


@pytest.fixture
def readings(monkeypatch):
    """The ending of each document that is parsed."""
    endings, read = [], DocumentReader.read

    def noting(self, ending, content, *, with_ocr=True):
        endings.append(ending if with_ocr else f"{ending} without OCR")
        return read(self, ending, content, with_ocr=with_ocr)

    monkeypatch.setattr(DocumentReader, "read", noting)
    return endings
