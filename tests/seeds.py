"""Another processor gives other draws, so no test may pass by its seed.

`SCALEWRIGHT_TEST_SEED=3 make test` gives other seeds to all tests that take theirs from here.
"""

import os

SHIFT = 1000 * int(os.environ.get("SCALEWRIGHT_TEST_SEED", "0"))


def seeded(seed=1):
    return seed + SHIFT
