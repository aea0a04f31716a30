import pandas as pd
import pytest

from tests.tables import AGREEMENT, assert_holds, ratings, read, worded

SEVEN = "Strongly disagree|Disagree|Somewhat disagree|Neutral|Somewhat agree|Agree|Strongly agree"
FIVE = "|".join(AGREEMENT)


def blocks(*scales):
    """The codes and the words of a table with a block of items for each scale."""
    orders = [scale.split("|") for scale in scales]
    first, second = (ratings(items=10, high=len(order)) for order in orders)
    codes = [first.iloc[:, :5], second.iloc[:, 5:]]
    codes = [
        c.set_axis([f"{s}{n}" for n in range(1, 6)], axis=1)
        for c, s in zip(codes, "ab", strict=True)
    ]
    return pd.concat(codes, axis=1), pd.concat(map(worded, codes, orders), axis=1), orders


@pytest.mark.parametrize("turn", [1, -1])
@pytest.mark.parametrize(
    "scales",
    [
        (FIVE, "Not at all|A little|Moderately|Quite a bit|Extremely"),
        (FIVE, SEVEN),
        (FIVE, "Strongly disagree|Disagree|Agree|Strongly agree"),
        ("Completely disagree|Disagree|Agree|Completely agree", "None|A little|Some|A lot"),
        ("Never|Rarely|Sometimes|Often|Always", "Never|Rarely|Sometimes|Often|Very often"),
        ("Never|Rarely|Sometimes|Often|Always", "Almost never|Occasionally|Almost always"),
    ],
)
@pytest.mark.slow
def test_two_scales_in_one_file_keep_their_own_codes(scales, turn):
    codes, words, orders = blocks(*scales[::turn])
    assert_holds(read(words), codes)
    assert_holds(read(words, order=orders), codes)


@pytest.mark.parametrize("lowest", [3, 4])
def test_a_lopsided_item_stays_with_its_block(lowest):
    codes, words, _ = blocks(SEVEN, FIVE)
    codes["b2"] = codes.b2.clip(lowest)
    words["b2"] = worded(codes.b2)
    assert_holds(read(words), codes)


def test_one_item_whose_middle_nobody_chose_keeps_the_scale():
    codes = ratings(persons=400)
    codes["q2"] = codes.q2.replace(3, 4)
    assert_holds(read(worded(codes)), codes)


def test_a_middle_that_is_rare_everywhere_splits_nothing():
    codes = ratings(items=30).replace(3, 4)
    codes.iloc[0, ::2] = 3
    assert_holds(read(worded(codes)), codes)
