"""Real processes whose output is redirected, whose reader leaves, and which are interrupted."""

import os
import signal
import subprocess

import psutil
import pytest

from core.runs.cores import cores
from core.runs.examples import table_content
from tests.serving import COMMAND, all_gone, wait_for

pytestmark = pytest.mark.slow


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "a.csv").write_text("θ1,θ2,θ3\n" + "1,2,3\n2,3,4\n4,5,5\n5,4,1\n" * 9, "utf-8")
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*COMMAND, "inspect", tmp_path / "a.csv"], env=environment)
    assert "θ1" in printed.decode("utf-8")


def without_a_reader(*words, streams, **options):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        outputs = {"stderr": subprocess.PIPE} | dict.fromkeys(streams, closed)
        return subprocess.run([*COMMAND, *words], **outputs, **options)


@pytest.mark.parametrize("words", [["--help"], ["design", "--points", "3"]])
def test_a_closed_pipe_is_no_error(words):
    done = without_a_reader(*words, streams=["stdout"])
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_closed_pipe_loses_no_files(tmp_path):
    (tmp_path / "a.csv").write_bytes(table_content("example-slider"))
    # A batch prints before its first analysis.
    words = ["slider", "a.csv", "a.csv", "--models", "linear", "--out", "out"]
    assert without_a_reader(*words, streams=["stdout", "stderr"], cwd=tmp_path).returncode == 0
    assert len(list(tmp_path.glob("out/*/report.html"))) == 2


@pytest.mark.skipif(os.name != "posix" or cores() == 1, reason="needs signals and worker processes")
@pytest.mark.parametrize("moment", ["starting", "running"])
def test_ctrl_c_ends_a_study_and_its_workers_quietly(moment):
    words = [*COMMAND, "link-study", "--replications", "1000"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        children = psutil.Process(process.pid).children
        # The first child only tracks the others' resources.
        wait_for(lambda: len(children()) > 1)
        if moment == "running":
            assert "%" in process.stderr.readline()
        started = children()
        os.killpg(process.pid, signal.SIGINT)
        assert [line for line in process.stderr if "%" not in line[:4]] == []
    assert process.returncode == 130
    assert all_gone(started)
