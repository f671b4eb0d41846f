from collections import Counter

import pytest

from tests.life.inbox.machine import InboxLife
from tests.life.inbox.team import InboxTeam
from tests.life.machine import Life
from tests.life.many.machine import ManyLife
from tests.life.many.team import ManyTeam
from tests.life.team import Team


@pytest.fixture
def effects():
    """How often each thing has really happened, in all the lives of a test."""
    return Counter()


@pytest.fixture
def new_life(tmp_path_factory, provider, new_database, effects):
    """Makes a life that has not begun, once for each kind of database."""
    return lambda: Life(Team(tmp_path_factory.mktemp("life"), provider.url, new_database()), provider, effects)


@pytest.fixture
def new_life_with_many(tmp_path_factory, provider, new_database, effects):
    """Makes a life of a pipeline with `many = true`, whose texts have this layout."""

    def new(layout="table"):
        team = ManyTeam(tmp_path_factory.mktemp("life"), provider.url, new_database(), layout)
        return ManyLife(team, provider, effects)

    return new


@pytest.fixture
def new_life_of_an_inbox(tmp_path_factory, provider, new_database, effects):
    """Makes a life of a pipeline with `[kinds]` and matches."""
    return lambda: InboxLife(
        InboxTeam(tmp_path_factory.mktemp("life"), provider.url, new_database()), provider, effects
    )
