"""The order of answers that are given in words."""

import re
from collections.abc import Collection

from core.tables.cells import BLANKS

_NO_ANSWER = re.compile(
    r"(i )?(do ?n[o']?t|did ?n[o']?t) (know|remember|recall|answer|wish to (say|answer))\b.*"
    r"|(i )?(would )?(prefer|rather|choose) not( to)? (say|answer|respond|disclose)"
    r"|(i )?(can ?n?[o']?t|unable to|no basis to) (say|judge|rate|choose|answer)"
    r"|(not applicable|does ?n[o']?t apply|no (answer|response|opinion)|not answered)( ?/.*)?"
    r"|.*\bn/a\b.*|.*/ ?(do ?n[o']?t know|not applicable)"
    r"|refused?|refusal|declined?( to answer)?|skipped|missing|dk|unknown|\?+"
    r"|wei(ß|ss) nicht|keine angabe|k\. ?a\.|nicht beantwortet|ne sais pas|no s[eé]|ns/nc"
)

_SCALES = [
    {word.lower(): word for word in scale.split("|")}
    for scale in (
        "No|Yes",
        "False|True",
        "No|Maybe|Yes",
        "Low|Medium|High",
        "Very low|Low|Medium|High|Very high",
        "Very low|Low|Moderate|High|Very high",
        "Strongly disagree|Disagree|Agree|Strongly agree",
        "Never|Rarely|Sometimes|Often|Always",
        "Never|Rarely|Sometimes|Often|Very often",
        "Never|Almost never|Sometimes|Fairly often|Very often",
        "Not at all|Several days|More than half the days|Nearly every day",
        "Not at all|A little|A moderate amount|A lot|A great deal",
        "None at all|A little|A moderate amount|A lot|A great deal",
        "None of the time|A little of the time|Some of the time|Most of the time|All of the time",
        "None of the time|Rarely|Some of the time|Often|All of the time",
        "None|Mild|Moderate|Severe",
        "None|Mild|Moderate|Severe|Very severe",
        "None|Mild|Moderate|Severe|Extreme",
        "Poor|Fair|Good|Excellent",
        "Poor|Fair|Good|Very good|Excellent",
        "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
        "Definitely not|Probably not|Possibly|Probably|Definitely",
        "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
        "Stimme überhaupt nicht zu|Stimme nicht zu|Weder noch|Stimme zu|Stimme voll und ganz zu",
        "Trifft nicht zu|Trifft eher nicht zu|Teils/teils|Trifft eher zu|Trifft zu",
        "Nie|Selten|Manchmal|Oft|Immer",
        "Jamais|Rarement|Parfois|Souvent|Toujours",
        "Nunca|Casi nunca|A veces|Casi siempre|Siempre",
        "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo"
        "|Totalmente de acuerdo",
    )
]
"""Whole scales, which supply the categories that nobody chose."""

_LADDERS = [
    {word: rank for rank, rung in enumerate(ladder.split("|")) for word in rung.split(",")}
    for ladder in (
        "never,not at all|almost never,hardly ever,very rarely,very seldom|rarely,seldom"
        "|once in a while|occasionally|sometimes,some of the time|about half the time"
        "|fairly often,quite often|often,frequently|very often,very frequently"
        "|usually,most of the time|almost always,nearly always|always,all the time,all of the time",
        "never|less than monthly,less than once a month|monthly,once a month|a few times a month"
        "|weekly,once a week|a few times a week,several times a week|daily,every day,once a day"
        "|several times a day",
        "terrible,very poor,very bad|poor,bad|below average|fair|average,acceptable,ok,okay,neutral"
        "|above average|good|very good|excellent|outstanding",
    )
]
"""Wordings by rank, from which a survey takes some."""

_STRENGTHS = {
    word: float(strength)
    for strength, rung in enumerate(
        (
            "very slightly,very little,of little,hardly",
            "slightly,a little,a little bit,a bit,mildly",
            "somewhat,tend to,partly,partially,rather",
            "moderately,of average",
            "fairly",
            "mostly",
            "",
            "quite,quite a bit,quite a lot",
            "very,strongly,highly,much,a lot",
            "very much,very strongly,a great deal",
            "extremely,completely,totally,entirely,absolutely,definitely,fully",
        ),
        1,
    )
    for word in rung.split(",")
}
_PLAIN = _STRENGTHS[""]
_STRENGTHS |= {"not at all": -12, "not": -_PLAIN, "not very": -2, "not so": -2, "not too": -2}
_STRENGTHS |= {"not really": -2, "very slightly or not at all": -12}
_BARE = {"no": -12, "none": -12, "nothing": -12, "never": -12, "little": 2, "some": 3}
_BARE |= {"considerably": 8}
"""Words that are a degree only where they are the whole answer."""
_MODIFIER = "|".join(sorted(filter(None, _STRENGTHS), key=len, reverse=True))
_GRADED = re.compile(rf"(?:({_MODIFIER})\b ?)?(.*?)(?: ({_MODIFIER}|at all))?")
_MIDDLE = re.compile(r"neither\b.*|.*\bneutral\b.*|undecided|unsure|not sure|uncertain|mixed")
_OPPOSITES = {
    **{"disagree": "agree", "dissatisfied": "satisfied", "unlikely": "likely", "false": "true"},
    **{"bad": "good", "difficult": "easy", "hard": "easy", "negative": "positive"},
    **{"oppose": "support", "worse": "better", "low": "high"},
}
_NEGATION = re.compile("^(dis|un|in|im|ir|non ?)")
_JOINT = re.compile(
    r"_|(?<=[A-Za-z])(?=[A-Z][a-z])|(?<=[A-Za-z]{2})[.\-](?=[A-Za-z]{2})"
    r"|(?i:(?<=strongly|somewhat|slightly)(?=[a-z]))"
)
_SAME = {"importance": "important", "essential": "important"}


def normal(word: str) -> str:
    """A wording without the differences of case, apostrophes and how its words are joined."""
    return " ".join(_JOINT.sub(" ", word).lower().replace("’", "'").split())


def is_no_answer(word: str, others: Collection[str] = ()) -> bool:
    """Beside "Very applicable" among the `others`, "Not applicable" is the lowest point."""
    word = normal(word)
    if word in BLANKS or not _NO_ANSWER.fullmatch(word.strip("[]().")):
        return word in BLANKS
    quality = word.split()[-1][:4]
    degrees = [other for other in map(normal, others) if len(quality) == 4 and quality in other]
    degrees = [other for other in degrees if len(other) < 30 and not is_no_answer(other)]
    lowest = word.startswith(("not ", "does")) and not any("at all" in other for other in degrees)
    return not (degrees and lowest)


def known_order(words: Collection[str]) -> tuple[str, ...] | None:
    """The scale that these wordings come from, lowest first, or None if it is not certain."""
    written = {normal(word): word for word in words}
    for scale in _SCALES:
        if written.keys() <= scale.keys():
            return tuple((scale | written).values())
    for ladder in _LADDERS:
        if written.keys() <= ladder.keys():
            return _ranked({word: ladder[key] for key, word in written.items()})
    return _graded_order(written)


def _ranked(ranks: dict[str, float]) -> tuple[str, ...] | None:
    tied = len(set(ranks.values())) < len(ranks)
    return None if tied else tuple(sorted(ranks, key=ranks.__getitem__))


def _graded_order(written: dict[str, str]) -> tuple[str, ...] | None:
    """Degrees of one quality and its opposite: "very unlikely", "neutral", "somewhat likely"."""
    ranks = {word: 0.0 for key, word in written.items() if _MIDDLE.fullmatch(key)}
    parts = {key: _degree(key) for key, word in written.items() if word not in ranks}
    qualities = {quality for _, quality in parts.values()} - {""}
    one_sided = any(strength < 0 for strength, _ in parts.values())
    opposites = _opposites(qualities, one_sided)
    positives = {opposites.get(quality, quality) for quality in qualities}
    graded = any(strength != _PLAIN for strength, _ in parts.values())
    if len(positives) > 1 or not (graded or opposites or positives & {"agree"}):
        return None
    # Degrees of difficulty alone may rise from "not at all", or fall from "easy".
    if qualities and qualities <= {"difficult", "hard"} and not (one_sided or ranks):
        return None
    # A bare degree such as "a little" has no side to stand on.
    if opposites and not all(quality for _, quality in parts.values()):
        return None
    if _in_doubt(parts.values(), middle=bool(ranks) and not opposites):
        return None
    for key, (strength, quality) in parts.items():
        ranks[written[key]] = -strength if quality in opposites else strength
    if len(set(ranks.values())) < len(ranks):
        return None
    # A two-sided scale is symmetric, which gives away the categories that nobody chose.
    pairs = opposites or {low: high for low, high in _OPPOSITES.items() if high in positives}
    one_sided |= "important" in positives and 0 not in ranks.values()
    if pairs and not one_sided:
        low, high = next(iter(pairs.items()))
        for key, (_, quality) in parts.items():
            mirror = -ranks[written[key]]
            if quality and mirror not in ranks.values():
                ranks[key.replace(quality, high if mirror > 0 else low).capitalize()] = mirror
    return _ranked(ranks)


def _opposites(qualities: set[str], one_sided: bool) -> dict[str, str]:
    """The qualities that lie below the middle, each with its counterpart.

    From "not at all difficult" to "very difficult" there is no counterpart, and the scale rises.
    But "very low" is always less than "low".
    """
    bare = {quality: _OPPOSITES.get(quality, _NEGATION.sub("", quality)) for quality in qualities}
    sure = {"low"} if one_sided else _OPPOSITES.keys()
    return {
        low: high
        for low, high in bare.items()
        if low in sure or (high != low and high in qualities)
    }


def _in_doubt(degrees: Collection[tuple[float, str]], middle: bool) -> bool:
    """Whether a wording has no sure place. `middle` is a neutral answer without opposites."""
    # Among bare degrees such as "a little" and "a lot", an unknown word could stand anywhere.
    named = {strength for strength, quality in degrees if quality}
    if named == {_PLAIN} and not all(quality for _, quality in degrees):
        return True
    # Straight after "not at all", surveys put "slightly" on either side of "neutral".
    strengths = {strength for strength, _ in degrees}
    denied = [strength for strength in strengths if strength < 0]
    weak = any(0 < strength < _PLAIN for strength in strengths)
    return middle and weak and len(denied) == 1 and denied[0] <= -_PLAIN


def _degree(word: str) -> tuple[float, str]:
    if word in _BARE:
        return _BARE[word], ""
    match = _GRADED.fullmatch(word)
    assert match is not None
    before, quality, after = match.groups("")
    if after == "at all":
        return (_STRENGTHS["not at all"], quality) if before == "not" else (_PLAIN, word)
    return _STRENGTHS[before or after], _SAME.get(quality, quality)
