import pytest

from tests.hosts.drivers import DRIVERS


@pytest.fixture(params=DRIVERS)
def driver(request, tmp_path, scratch_home):
    return DRIVERS[request.param](scratch_home, [tmp_path / "shop", tmp_path / "side"])
