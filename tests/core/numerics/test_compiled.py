import runpy

import pytest
from numba import config

KERNEL = "from core.numerics.compiled import compiled\ndouble = compiled(lambda x: 2 * x)\n"


@pytest.mark.parametrize("writable", [True, False])
def test_kernels_are_kept_where_possible_and_run_anyway(tmp_path, monkeypatch, writable):
    (tmp_path / "kernel.py").write_text(KERNEL)
    monkeypatch.setattr(config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "kernel.py/cache"))
    if not writable:
        # A file in a folder's place stops even root.
        (tmp_path / "__pycache__").touch()
    assert runpy.run_path(str(tmp_path / "kernel.py"))["double"](4) == 8
    assert any(tmp_path.rglob("*.nbi")) == writable
