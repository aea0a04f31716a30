"""Installs the built wheel into an environment of its own, and uses it from another folder."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

from tests.folders import ROOT
from tests.serving import Server
from tests.visitor import Visitor


def main(scratch):
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "build", "--wheel", "--out-dir", scratch, ROOT], check=True)
    venv.create(scratch / "env")
    programs = scratch / "env" / ("Scripts" if os.name == "nt" else "bin")
    install = ["pip", "install", "--python", scratch / "env", *scratch.glob("*.whl")]
    subprocess.run([*uv, *install, "--constraint", ROOT / "requirements.txt"], check=True)
    # Numba takes a compiled kernel only if the installed source is the same, byte for byte.
    installed = Path(sysconfig.get_path("purelib", "venv", {"base": scratch / "env"}))
    for kernel in ROOT.glob("core/**/__pycache__/*.nb[ic]"):
        folder = installed / kernel.parent.relative_to(ROOT)
        folder.mkdir(exist_ok=True)
        shutil.copy(kernel, folder)

    # A user's folder may well hold files with the names of our modules.
    os.chdir(scratch)
    for name in ("app.py", "core.py"):
        Path(name).write_text("raise SystemExit('the wrong module')")
    command = [str(programs / "scalewright")]
    subprocess.run([*command, "examples"], check=True, capture_output=True)
    printed = subprocess.check_output([*command, "slider", "slider.csv", "--json", "--out", "out"])
    assert json.loads(printed)["models"]["linear"]["mean_log_prob"] < 0
    assert Path("out/report.html").exists()

    with Server(scratch / "home", command=command, workers=1) as server:
        visitor = Visitor(server.url)
        for asset in ("theme.css", "upload.js", "icons/upload.svg", "favicon.svg"):
            visitor.get(f"/assets/{asset}").raise_for_status()
        assert "Why bounds matter" in visitor.open("/lessons")
        assert "analysis-verdict" in visitor.open("/results/example-likert")
        visitor.fit(visitor.upload("mine.csv", Path("slider.csv").read_bytes()))
        print("The wheel works:", visitor.verdict())
    os.chdir(ROOT)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
