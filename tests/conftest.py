import os

import pytest
from hypothesis import settings

from tests.folders import PUBLIC, ROOT

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("slow")


def need(present, what):
    """Skip for want of something outside the project, except in CI, where everything must run."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def public_data():
    """The folder of other people's data, which is never copied into the project."""
    need(PUBLIC.is_dir(), "the public tables (set SCALEWRIGHT_PUBLIC_DATA)")
    return PUBLIC


@pytest.fixture(scope="session")
def simulated_data():
    """Simulated tables, with reference values computed by outside software."""
    return ROOT / "tests" / "data"
