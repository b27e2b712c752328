import pytest

from runner import Desktop
from tests.support.driving import Driver


@pytest.fixture(scope="module")
async def do(site):
    """One desktop for a whole file of tests, which can reach that file's site and nothing else."""
    async with Desktop(expose=[site.port], network="none", approve=["all"]) as desktop:
        yield Driver(desktop, site)
