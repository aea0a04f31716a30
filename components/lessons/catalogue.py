"""The lessons that ship, and those that a teacher keeps in the data folder."""

import logging
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from components.lessons.lesson import Lesson
from components.lessons.reading import read_lesson
from components.lessons.staging import Scene, stage
from components.lessons.thumbnail import thumbnail
from core.errors import InputError

_SHIPPED = Path(__file__).parent / "library"
# Notepad and TextEdit add ".txt" to a name, and then hide it.
_LESSON_NAME = re.compile(r"(.+)\.toml(\.txt)?", re.IGNORECASE)
_SYSTEM_FILE = re.compile(r"~.*|.*(~|\.bak)|thumbs\.db|desktop\.ini", re.IGNORECASE)


@dataclass(frozen=True)
class Course:
    """A lesson that is ready to play."""

    lesson: Lesson
    scenes: tuple[Scene, ...]
    picture: str


def _contents(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*"), key=lambda path: (path.suffix != ".toml", path))


def lesson_files(home: Path) -> dict[str, Path]:
    """By the name in the address, in which a teacher's file cannot displace a shipped one."""
    files: dict[str, Path] = {}
    for prefix, folder in {"": _SHIPPED, "own-": home / "lessons"}.items():
        for path in _contents(folder):
            if name := _LESSON_NAME.fullmatch(path.name):
                files.setdefault(prefix + name[1], path)
    return files


def passed_over(home: Path) -> list[str]:
    """A message about each file in the teacher's folder that is not read as a lesson."""
    read = set(lesson_files(home).values())
    return [
        f"The file {path.name} is not read, because "
        + (
            "another lesson file has that name. Rename or remove one of them."
            if _LESSON_NAME.fullmatch(path.name)
            else "a lesson is plain text with a name that ends in .toml."
        )
        for path in _contents(home / "lessons")
        if path not in read and path.is_file() and not _SYSTEM_FILE.fullmatch(path.name)
    ]


@lru_cache(maxsize=256)
def _course(content: bytes) -> Course:
    lesson = read_lesson(content)
    scenes = []
    for number, step in enumerate(lesson.step, 1):
        try:
            scenes.append(stage(step))
        except InputError as error:
            raise InputError(f"Step {number}: {error}") from None
    cover = scenes[min(lesson.cover, len(scenes)) - 1]
    return Course(lesson, tuple(scenes), thumbnail(cover.widget.view(cover.revealed).figures[0]))


def load(path: Path) -> Course:
    """Read on every call, so that a teacher sees an edit on reloading the page."""
    try:
        return _course(path.read_bytes())
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.strerror}."
    except Exception:
        logging.getLogger(__name__).exception("A widget failed in the lesson %s", path)
        cause = "One of its widgets fails at the values that it sets."
    raise InputError(f"The lesson file {path.name} cannot be used. {cause}")
