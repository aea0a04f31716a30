from dataclasses import replace

import pytest

from core.runs import build_examples, examples
from core.runs.build_examples import build, is_stale
from core.runs.examples import Example
from core.runs.kinds import KINDS
from tests.core.runs.toy import analysis
from tests.core.runs.toy.result import ToyResult


@pytest.fixture
def example(toy, tmp_path, monkeypatch):
    """A finished example in a folder of its own."""
    example = Example("example-toy", "Toy", "toy", fields=dict(toy("a").analysis))
    monkeypatch.setitem(examples.EXAMPLES, example.id, example)
    for module in (examples, build_examples):
        monkeypatch.setattr(module, "FOLDER", tmp_path)
    (tmp_path / "index.json").write_text("{}")
    assert is_stale(example) and build(example) and not is_stale(example)
    return example


def test_a_new_revision_rewrites_only_a_result_that_changed(example, tmp_path, monkeypatch):
    file = tmp_path / example.id / "outcome.zip"
    content = file.read_bytes()
    monkeypatch.setitem(KINDS, "toy", replace(KINDS["toy"], revision=2))
    assert is_stale(example) and not build(example) and not is_stale(example)
    assert file.read_bytes() == content
    monkeypatch.setattr(analysis, "analyse", lambda *_: ToyResult(names=("corrected",)))
    assert build(example)
    assert examples.finished()[example.id].outcome().result.names == ("corrected",)


def test_another_request_or_table_makes_it_stale(example):
    assert is_stale(replace(example, upload="example-slider"))
    reseeded = replace(example, fields={**example.fields, "seed": 2})
    assert is_stale(reseeded) and build(reseeded) and not is_stale(reseeded)
