"""How often the projector's verdicts are right, in simulated classes of realistic sizes.

`python -m benchmarks.class_verdicts [CLASSES]`. The truth is that of a class of 20,000.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from core.classroom.activity import Activity, ready
from core.classroom.analysis import judge
from core.classroom.evidence import ROUND_BY_CHANCE, halves_differ, rounding
from core.classroom.rehearsal import HABITS, simulate
from core.classroom.request import ClassRequest
from core.classroom.result import ClassResult
from core.classroom.sheet import Sheet
from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95

SIZES = (12, 30, 100, 300)
_PLANTED = 4
_rng = np.random.default_rng(0)

Class = tuple[Floats, Floats, ClassResult]
Findings = Iterator[tuple[str, float]]


def _class(activity: Activity, students: int, habits: dict[int, float]) -> Class:
    trait = _rng.normal(size=students)
    answers = simulate(activity, trait, _rng, habits)
    request = ClassRequest(keyed=activity.keyed)
    return trait, answers, judge(Sheet(activity, answers).responses, request)


def _findings(activity: Activity, own: Class, truth: Class) -> Findings:
    trait, answers, result = own
    if activity.format == "slider" and (rounded := rounding(answers)):
        yield "says that we heap", rounded.share.low > ROUND_BY_CHANCE
    if not result.scales:
        return
    form, scale = next(iter(result.scales.items()))
    yield "finds the trait", scale.has_trait
    if scale.tied:
        yield "Heaped alone is best at the exact value", scale.tied["native"] == ("Heaped",)
        yield "Heaped is ruled out", "Heaped" not in scale.tied["native"]
    if activity.format == "likert":
        bad = {item.question for item in scale.items if scale.has_trait and item.standing == "bad"}
        planted = {_PLANTED} if not activity.question[_PLANTED].rehearsal_loading else set()
        if planted:
            yield "names the bad item", bool(bad & planted)
        yield "names a good item", bool(bad - planted)
    if not scale.has_trait:
        return
    if result.kept and truth[2].kept:
        true = truth[2].kept.value
        yield f"information kept (truly {true:.0%})", result.kept.value
        yield "its interval holds the truth", result.kept.low < true < result.kept.high
        yield "says that the halves differ", halves_differ(*result.scales.values())
    else:
        true = np.corrcoef(truth[0], truth[2].scales[form].scores)[0, 1] ** 2
        interval = scale.reliability
        yield "the reliability's interval holds the truth", interval.low < true < interval.high
        # A class is its own norm group.
        place = (trait - trait.mean()) / trait.std()
        yield (
            "a student's band holds the truth",
            np.mean(abs(scale.scores - place) < Z_95 * scale.sds),
        )


def main(classes: int = 200) -> None:
    piles, halves, flawed = (ready()[key] for key in ("piles", "halves", "bad-item"))
    sound = flawed.replace(question=[q.replace(rehearsal_loading=0.7) for q in flawed.question])
    cases = {
        "Piles": (piles, HABITS),
        "Piles, nobody rounds": (piles, {1: 1.0}),
        "Halves": (halves, HABITS),
        "Bad item": (flawed, HABITS),
        "No bad item": (sound, HABITS),
    }
    print(f"| activity | verdict | {' | '.join(map(str, SIZES))} |")
    for name, (activity, habits) in cases.items():
        truth = _class(activity, 20_000, habits)
        found: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        for students in np.repeat(SIZES, classes).tolist():
            for what, value in _findings(activity, _class(activity, students, habits), truth):
                found[what][students].append(value)
        for what, by_size in found.items():
            cells = (f"{np.mean(by_size[n]):.0%}" if by_size[n] else "too few" for n in SIZES)
            print(f"| {name} | {what} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
