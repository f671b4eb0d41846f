from functools import partial

import pytest

import extract
from extract.frames import stores


@pytest.fixture
def apply(provider, monkeypatch):
    """`extract.apply` on the scripted model, with no stopped call of another test to go on from."""
    monkeypatch.setattr(stores, "_kept", {})
    return partial(extract.apply, model="scripted", base_url=provider.url)
