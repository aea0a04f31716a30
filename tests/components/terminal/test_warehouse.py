import inspect
import sys
import types
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from unittest.mock import MagicMock

import pandas as pd
import pytest

from components.terminal import warehouse
from core.errors import InputError
from tests.conftest import need
from tests.tables import assert_holds, bounds, melted, ratings, read

FIRST = ratings(low=2, high=8)
WAVES = pd.concat([melted(ratings(seed=1)).assign(wave=10), melted(FIRST).assign(wave=2)])


@pytest.fixture
def package(monkeypatch):
    """A stand-in for the package, which records its calls."""
    module = types.ModuleType("irw")
    module.__spec__ = ModuleSpec("irw", None)
    module.calls, module.answer = [], WAVES

    def fetch(*arguments, **keywords):
        module.calls.append((arguments, keywords))
        print("Please cite")
        return module.answer

    module.fetch = fetch
    monkeypatch.setitem(sys.modules, "irw", module)
    monkeypatch.setenv("REDIVIS_API_TOKEN", "stand-in")
    return module


def test_the_token_is_checked_before_the_package_is_called(package, monkeypatch):
    monkeypatch.delenv("REDIVIS_API_TOKEN")
    with pytest.raises(InputError, match="REDIVIS_API_TOKEN"):
        warehouse.fetch("gilbert_meta_95")
    assert package.calls == []


def test_a_fetched_table_is_read_by_its_preset(package, capsys):
    responses = read(warehouse.fetch("gilbert_meta_95"), warehouse.file_name("gilbert_meta_95"))
    assert_holds(responses, FIRST)
    assert (responses.kind, bounds(responses)) == ("slider", {(0, 10)})
    assert capsys.readouterr().out == ""


def test_a_table_that_is_not_delivered(package):
    package.answer = None
    with pytest.raises(InputError, match="did not deliver “absent”"):
        warehouse.fetch("absent")


def test_the_call_fits_the_real_package_and_asks_for_no_averaging(package, monkeypatch):
    warehouse.fetch("gilbert_meta_95")
    ((arguments, keywords),) = package.calls
    monkeypatch.delitem(sys.modules, "irw")
    need(find_spec("irw"), "the irw package")
    monkeypatch.setitem(sys.modules, "redivis", MagicMock())
    from irw import fetch

    bound = inspect.signature(fetch).bind(*arguments, **keywords).arguments
    assert bound == {"table_name": "gilbert_meta_95", "dedup": False, "wide": False}
