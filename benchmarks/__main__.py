"""`python -m benchmarks [NAME...]` runs them all, or those named, each in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

_FOLDER = Path(__file__).parent
_ORDER = (
    "startup",
    "interfaces",
    "check_page",
    "classroom",
    "live_class",
    "widgets",
    "structure",
    "diagnostics",
    "engine",
    "check",
    "slider",
    "lab",
    "likert",
    "score",
    "design",
    "design_conjoint",
    "design_drag",
    "tables",
)


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in _ORDER]:
        sys.exit(f"There is no benchmark {unknown[0]}. Choose from {', '.join(_ORDER)}.")
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    failed = 0
    for name in names or _ORDER:
        print(f"\n## {name}\n", flush=True)
        code = f"from benchmarks.{name} import main; main()"
        failed |= subprocess.call([sys.executable, "-c", code], cwd=_FOLDER.parent, env=environment)
    return failed


sys.exit(main(sys.argv[1:]))
