"""From a lesson file's bytes to a `Lesson`, or to what is wrong in a teacher's words."""

import re
import tomllib
from difflib import get_close_matches

from pydantic import ValidationError

from components.lessons.lesson import Direction, Estimate, Lesson, Pick, Reach, Step
from core.errors import InputError

_NAMES = {
    name for part in (Lesson, Step, Estimate, Direction, Pick, Reach) for name in part.model_fields
}
# By the start of pydantic's name for the fault. Its context fills the braces.
_COMPLAINTS = {
    "missing": "is missing",
    "extra_forbidden": "is not part of the format",
    "union_tag_not_found": "needs a kind",
    "union_tag_invalid": "must be one of {expected_tags}",
    "literal": "can hold only {expected}",
    "string": "must be text in quotation marks",
    "int": "must be a whole number",
    "float": "must be a number, such as 0.05",
    "finite": "must be a number, such as 0.05",
    "bool": "must be true or false",
    "list": 'must be a list, such as ["one", "two"]',
    "dict": "must be written like {{ name = value }}",
    "model": "must start with the line [step.exercise]",
    "greater_than_equal": "must be at least {ge:g}",
    "greater_than": "must be more than {gt:g}",
    "too_short": "needs at least {min_length}",
    "too_long": "can be given at most {max_length} times",
}
# The first that is found in the parser's message and the faulty line.
_HINTS = {
    r"overwrite|twice|Duplicate": "Its name is given twice. Is a line [[step]] missing above it?",
    r"[=\[,]\s*[“”„‘]": 'Use straight quotation marks ("), which a word processor makes curly.',
    r"=\s*-?\d+,\d": "Write numbers with a decimal point.",
    r"=\s*[−–]": "Write a minus as a hyphen (-).",
    r"=\s*[\d.]+\s*%": "Write a percentage as a share, such as 0.05.",
    r"=\s*-?\.\d": "Write a zero before the decimal point.",
    r"Unescaped|hex value": "Write a backslash twice.",
    r"Illegal character": 'Close the quotation marks. A text of several lines stands between """.',
    r"": 'A line is name = value, with "text" in quotation marks, and true or false in lower case.',
}


def _unreadable(error: tomllib.TOMLDecodeError, text: str) -> str:
    place = re.search(r"at line (\d+)", str(error))
    if not place:
        return "It ends too soon. Close every quotation mark and bracket."
    line = text.split("\n")[int(place[1]) - 1].strip()
    hint = next(hint for sign, hint in _HINTS.items() if re.search(sign, f"{error} {line}"))
    return f"Line {place[1]} cannot be read: {line[:80]} — {hint}"


def _invalid(error: ValidationError) -> str:
    # A misspelt name is also a missing one, and the misspelling is the more useful to hear of.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    place, kind = fault["loc"], fault["type"]
    name = next(part for part in reversed(place) if isinstance(part, str))
    if name == "step" and kind != "too_long":
        return "Each step must start with the line [[step]]."
    step = next((f"Step {part + 1}: " for part in place[1:2] if isinstance(part, int)), "")
    complaint = next(
        (text for key, text in _COMPLAINTS.items() if kind.startswith(key)), "is wrong"
    )
    complaint = complaint.format_map(fault.get("ctx", {})).replace("'", "")
    message = f"{step}“{'kind' if kind == 'union_tag_invalid' else name}” {complaint}."
    if kind != "extra_forbidden":
        return message
    if name in _NAMES:
        return f"{step}“{name}” has no use where it stands. Check the [heading] above it."
    return message + "".join(
        f" Did you mean “{one}”?" for one in get_close_matches(name, _NAMES, 1)
    )


def read_lesson(content: bytes) -> Lesson:
    try:
        text = content.decode("utf-8-sig")
        return Lesson.model_validate(tomllib.loads(text))
    except UnicodeDecodeError:
        raise InputError("Save the file as plain text, with the encoding UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(_unreadable(error, text)) from None
    except ValidationError as error:
        raise InputError(_invalid(error)) from None
