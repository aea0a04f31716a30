"""Where the tests and benchmarks find the project, and other people's data beside it."""

import os
from pathlib import Path

ROOT = Path(__file__).parent.parent
PUBLIC = Path(os.environ.get("SCALEWRIGHT_PUBLIC_DATA", ROOT.parent / "shared/data/public"))
