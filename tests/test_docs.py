"""The manual's commands and code run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys

import pytest

from cli import build_parser, main
from tests.folders import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHOWN = r"(?:^|^[A-Z_]+=.* |exec \w+ )scalewright (.*)"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def named(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@named([page for page in PAGES if blocks(page, "(?:python|console)")])
@pytest.mark.slow
def test_commands_and_code_run(page, tmp_path, monkeypatch):
    monkeypatch.setenv("SCALEWRIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)
    lines = "".join(blocks(page, "console")).replace("\\\n", " ").splitlines()
    commands = [shlex.split(line[2:], comments=True) for line in lines if line.startswith("$ ")]
    assert all(words[0] == "scalewright" for words in commands)
    assert main(["examples", str(tmp_path)]) == 0
    for words in [["scalewright", "examples"], *commands]:
        assert main(words[1:]) == 0, words
    # In a process of its own, as a reader's program would import what it needs.
    if code := "\n".join(blocks(page, "python")):
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@named([page for page in PAGES if re.search(SHOWN, "".join(blocks(page, "text")), re.M)])
def test_commands_that_serve_or_take_minutes_are_understood(page):
    for line in re.findall(SHOWN, "".join(blocks(page, "text")), re.M):
        assert build_parser().parse_args(shlex.split(line, comments=True)).run_command


@named(PAGES)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
