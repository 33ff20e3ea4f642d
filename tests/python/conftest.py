import kinds
import pytest


@pytest.fixture(params=kinds.NAMES)
def kind(request: pytest.FixtureRequest) -> kinds.Kind:
    return kinds.load(request.param)


@pytest.fixture(params=[name for name in kinds.NAMES if not name.startswith("jax")])
def mutable(request: pytest.FixtureRequest) -> kinds.Kind:
    return kinds.load(request.param)
