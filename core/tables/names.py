"""What the name of a column says about it."""

import re
from typing import Literal

Hint = Literal["id", "metadata", "timing", "score", "background", ""]

_PERSON = r"(respondent|participant|subject|subj|person|user|student|patient|worker|case|record|pp)"
_ID = re.compile(
    rf"{_PERSON}s? ?(id|code|number|no|nr|num)?|(response|prolific|session|unique|row) ?p?id"
    r"|[psu]?id|uuid|id (number|no|nr|code)|serial|code|vp|vpn|vpnr|lfdn|no|nr|#"
)
_METADATA = re.compile(
    r"(start|end|recorded|submit) ?date|date( \w+)?|time ?stamp|progress|finished|last ?page"
    r"|(ip|e ?mail)( ?address)?|location ?l(at|ong)itude|lat|lon|(collector|survey) id|seed"
    r"|distribution channel|user language|external (data )?reference|recipient .*|consent|weights?"
    r"|(first|last) name|name|filter \$?|index|row|unnamed \d+|q \w+ score|q relevant .*"
    r"|.*\d text|.* do( \d+)?|.*\b(first|last) click|.*\bclick count|.*\bpage submit"
)
_TIMING = re.compile(r".*\b(rts?|duration|seconds|secs?|ms|latency|elapsed?|minutes|time)\b.*")
_SCORE = re.compile(r".*\b(sum|total|tot|mean|avg|average|sumscore|composite)\b.*|sc \d+")
_BACKGROUND = (
    r"age|agegroup|gender|sex|female|race|ethnic\w*|educ?|education|income|country|nationality|language"
    r"|region|district|school|class|grade|year|yob|cohort|group|condition|cond|treatment|treat|arm"
    r"|site|wave|session|rater|marital|occupation|employment|religion|status|ses|semester"
    r"|children|height|bmi|zip|alter|geschlecht|edad|sexo|sexe"
)
_ASKS_BACKGROUND = re.compile(
    rf"\b(what|which|select|indicate|enter|state)\b.*\b(is|describes|select|indicate|enter|state)"
    rf" your( \w+){{0,3}} ({_BACKGROUND})\b|\bhow (old|many)\b"
    rf"|^(in )?(what|which) ({_BACKGROUND})( \w+){{0,2}} (are|do|did|were) you\b"
)
_SENTENCE = re.compile(r"\b(i|me|my|we|our|you|the|am|is|are|was|were|has|have)\b")
_NUMBERED = re.compile(r"(.*?[^\W\d_].*?)[\s_.\-]*\d+(?:[A-Za-z]|[\s_.\-][^\W\d]+)?")
_PART = re.compile(r"(.+?) ?\[.+\]")
_PREFIX = re.compile(r"([^\W\d_]+)[_.:]\S+")


def words_of(name: str) -> str:
    """The name as lower-case words: "ResponseId" is "response id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)|[^\w#$]|_", " ", name[:300])
    return " ".join(spaced.lower().split())


def hint(name: str, label: str = "") -> Hint:
    """The likely role of a column that is no item. A whole question is not searched for words."""
    words = re.sub(r"^\d+ ", "", words_of(name))
    if words.startswith("cov "):
        return "background"
    if _ID.fullmatch(words):
        return "id"
    if len(words.split()) <= 4 and not (" " in name and _SENTENCE.search(words)):
        if _METADATA.fullmatch(words):
            return "metadata"
        if _SCORE.fullmatch(words):
            return "score"
        if _TIMING.fullmatch(words):
            return "timing"
        if re.search(rf"\b({_BACKGROUND})\b", words):
            return "background"
    asked = [words, words_of(label)]
    if any(_ASKS_BACKGROUND.search(text) or re.fullmatch(_BACKGROUND, text) for text in asked):
        return "background"
    return ""


def is_background_word(name: str) -> bool:
    """Whether the name is no more than such a word: "sex", but not "sex drive"."""
    return bool(
        re.fullmatch(
            rf"(\d+ )?(cov .*|({_BACKGROUND})( group| level| range| status| of \w+)?)",
            words_of(name),
        )
    )


def stem(name: str) -> str:
    """What numbered items share: "calm" of calm_3_r, and the question of "Question [part]"."""
    name = re.sub(r"(?<=\d) \(\d+\)$", "", name)
    if part := _PART.fullmatch(name[:1000]):
        return part[1]
    if len(name) <= 60 and len(name.split()) <= 4 and (numbered := _NUMBERED.fullmatch(name)):
        return numbered[1].rstrip("_.- ")
    return ""


def prefix(name: str) -> str:
    """The first part of a name such as Doctor_warm."""
    match = _PREFIX.fullmatch(name)
    return match[1] if match else ""
