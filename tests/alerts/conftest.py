import pytest

from crowds import Bot


@pytest.fixture
def bot(db, config):
    return Bot(db, config)
