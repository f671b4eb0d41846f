from contextlib import closing

import pytest
from filelock import FileLock

from extract.backends.learned import encoder
from tests.support.batch_api import batch_provider
from tests.support.deliveries import deliveries
from tests.support.provider import Provider
from tests.support.teaching import Taught

provider = pytest.fixture(batch_provider)


def _no_hub(*_, **__):
    raise OSError("The hub cannot be reached.")


@pytest.fixture(autouse=True)
def _without_the_encoder(request, monkeypatch):
    """It is slow and needs a download, so a test has to ask for `with_the_encoder`."""
    if "with_the_encoder" not in request.fixturenames:
        monkeypatch.setattr(encoder, "hf_hub_download", _no_hub)


@pytest.fixture
def with_the_encoder(monkeypatch):
    """Returns a function that takes the hub and its cache away."""
    return lambda: monkeypatch.setattr(encoder, "hf_hub_download", _no_hub)


@pytest.fixture
def taught(tmp_path, provider):
    return Taught(tmp_path, provider)


@pytest.fixture(scope="session")
def model_bytes(tmp_path_factory, worker_id):
    """A model of deliveries, for a target of 0.95. The first worker to need it learns it for all."""
    own = tmp_path_factory.getbasetemp()
    file = (own if worker_id == "master" else own.parent) / "deliveries.model"
    with FileLock(f"{file}.lock"):
        if not file.exists():
            file.write_bytes(_learned_in(tmp_path_factory.mktemp("learned")))
    return file.read_bytes()


def _learned_in(folder):
    with closing(Provider()) as provider, pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoder, "hf_hub_download", _no_hub)
        project = Taught(folder, provider)
        assert project.learn(gold=deliveries(500, seed=10))["share"] > 0.7
        return project.model_file.read_bytes()


@pytest.fixture
def cascade(taught, model_bytes):
    """That model, before its teacher."""
    taught.model_file.write_bytes(model_bytes)
    taught.put_it_first()
    return taught
