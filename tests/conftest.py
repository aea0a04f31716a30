import os
from collections import Counter

import pytest
from hypothesis import settings

from tests.folders import PUBLIC, ROOT

# As the command does. Idle threads of BLAS spin, and would take the other process's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("slow")


def group_of(item):
    """Tests that share something costly run in one process: a server, a Bayesian run, a file's."""
    if "server" in item.fixturenames and "browser" in item.fixturenames:
        return "browser"
    if "likert" in item.path.relative_to(ROOT).parts or hasattr(item.module, "example_run"):
        return "likert"
    return item.path.relative_to(ROOT).with_suffix("").as_posix()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Groups with many slow tests go first, so that quick ones fill in at the end."""
    groups = {item: group_of(item) for item in items}
    slow = Counter(groups[item] for item in items if item.get_closest_marker("slow"))
    items.sort(key=lambda item: -slow[groups[item]])
    for item in items:
        item.add_marker(pytest.mark.xdist_group(groups[item]))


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
