import io

import pandas as pd
import pytest

from core.errors import InputError
from tests.tables import assert_holds, bounds, melted, noted, ratings, read

FIRST = ratings(low=2, high=8)
WAVES = pd.concat([melted(ratings(seed=1)).assign(wave=10), melted(FIRST).assign(wave=2)])


def test_a_downloaded_file_finds_its_preset_by_name():
    assert noted(read(WAVES, "Mendes_2019_SNYCQ (1).csv"), "preset", "mendes_2019_snycq")
    assert bounds(read(WAVES, "renamed.csv", preset="mendes_2019_snycq")) == {(0, 100)}
    assert bounds(read(WAVES, "mendes_2019_snycq.csv", bounds=(1, 9))) == {(1, 9)}
    with pytest.raises(InputError, match="Choose one wave"):
        read(WAVES, "mendes_2019_snycq.csv", preset="")


def test_a_preset_selects_items_and_samples_the_same_persons_each_time():
    frame = ratings(2100, 3, 0, 100, "Doctor_").join(ratings(2100, 3, 0, 100, "Judge_"))
    file = io.BytesIO()
    melted(frame).to_parquet(file)
    first, second = (read(file.getvalue(), "ai_fear_dong_2026_ai.parquet") for _ in range(2))
    assert first.ids == second.ids
    assert_holds(first, frame.iloc[[int(id) - 101 for id in first.ids], :3])
    assert len(first.ids) == 2000
