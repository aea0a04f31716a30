"""Whole servers that are stopped, killed, and cut off from their scheduler."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Security

from components.terminal.commands import command_for
from core.design.link_study.request import LinkStudyRequest
from core.records import fingerprint
from core.runs.examples import EXAMPLES
from core.runs.outcome import run
from core.runs.requests import Request
from core.runs.settings import Settings
from core.runs.store import Store
from core.runs.workspace import Workspace
from tests.folders import ROOT
from tests.serving import COMMAND, Server, all_gone, wait_for
from tests.visitor import Visitor

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals"),
]


def study(replications):
    fields = {"price_spreads": (1.0,), "equal_attractiveness": False, "tasks": (3000,)}
    return Request(analysis=LinkStudyRequest(replications=replications, **fields))


SHORT, LONG = study(3), study(100)
ONE_MODEL = {"workflow": False, "model": "rsm", "structure": "unidimensional"}


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    """Each takes seconds to start. The tests that compare results ask for more."""
    monkeypatch.setenv("SCALEWRIGHT_WORKERS", "1")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def mine(home):
    return Workspace(Store(home), Settings(home=home), "owner", local=True)


def finished(workspace, key):
    wait_for(lambda: not workspace.analysis(key).pending, seconds=300)
    analysis = workspace.analysis(key)
    assert analysis.state == "done", analysis.message
    return fingerprint(analysis.outcome().result)


def under_way(workspace):
    key = workspace.submit(LONG)
    wait_for(lambda: workspace.analysis(key).fraction > 0)
    return key


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_after_a_kill_finished_work_opens_and_pending_work_resumes(home, mine):
    with Server(home) as server:
        early = mine.submit(SHORT)
        before = finished(mine, early)
        late = under_way(mine)
        for process in server.processes():
            process.kill()
    assert mine.analysis(late).state == "running"
    # What a kill in the middle of writing the result leaves behind.
    (mine.analysis(late).folder / "outcome.zip.0.unfinished").write_bytes(b"PK\x03\x04")
    with Server(home, workers=2) as server:
        assert finished(mine, late) == fingerprint(run(LONG).result)
        assert finished(mine, early) == before
        visitor = Visitor(server.url)
        visitor.http.get(server.keeper_link).raise_for_status()
        assert "analysis-verdict" in visitor.open(f"/results/{early}")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_server(home, mine, stop):
    with Server(home) as server:
        key = under_way(mine)
        processes = server.processes()
        assert len(processes) >= 4
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if stop == signal.SIGINT else os.kill)(server.process.pid, stop)
        assert all_gone(processes)
    assert mine.analysis(key).pending


def test_a_killed_runner_is_replaced(home, mine):
    with Server(home) as server:
        key = under_way(mine)
        (runner,) = (p for p in server.processes() if p.cmdline()[-1] == "core.runs")
        workers = runner.children()
        runner.kill()
        assert all_gone(workers)
        assert finished(mine, key)


def test_a_port_in_use_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = subprocess.run(
            [*COMMAND, "--port", str(port)],
            env={**os.environ, "SCALEWRIGHT_HOME": str(home)},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 2
    assert done.stderr.startswith(f"scalewright: Port {port} is in use")


@pytest.mark.parametrize(
    "command",
    [["app.py", "--port", "{}"], ["-m", "gunicorn", "--bind", "127.0.0.1:{}", "app:server"]],
    ids=["python", "gunicorn"],
)
def test_the_other_ways_to_start_it_serve_and_run_jobs(home, mine, command):
    port = free_port()
    process = subprocess.Popen(
        [sys.executable, *(word.format(port) for word in command)],
        cwd=ROOT,
        env={**os.environ, "SCALEWRIGHT_HOME": str(home)},
    )
    try:
        assert finished(mine, mine.submit(SHORT))
        assert "Open a finished example" in Visitor(f"http://127.0.0.1:{port}").open("/")
    finally:
        process.terminate()
        process.wait(30)


@pytest.fixture
def tls(tmp_path):
    """Dask's settings for TLS, with one self-signed certificate for all parties."""
    keys = Security.temporary()
    (tmp_path / "certificate.pem").write_text(keys.tls_ca_file)
    (tmp_path / "key.pem").write_text(keys.tls_client_key)
    files = {"CA_FILE": "certificate.pem"}
    for role in ("CLIENT", "SCHEDULER", "WORKER"):
        files |= {f"{role}__CERT": "certificate.pem", f"{role}__KEY": "key.pem"}
    return {
        "DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True",
        **{f"DASK_DISTRIBUTED__COMM__TLS__{k}": str(tmp_path / v) for k, v in files.items()},
    }


def start_cluster(stack, port, tls, folder):
    """A scheduler and two workers that are told nothing of the data folder."""
    folder.mkdir(exist_ok=True)
    environment = {**os.environ, **tls, "PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    environment["SCALEWRIGHT_HOME"] = str(folder / "unused")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", f"tls://127.0.0.1:{port}", "--nthreads", "1", "--no-nanny"]
    for words in (["scheduler", "--protocol", "tls", "--port", str(port)], worker, worker):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *words, *local],
            cwd=folder,
            env=environment,
            stderr=subprocess.DEVNULL,
        )
        stack.callback(process.wait)
        stack.callback(process.kill)


def test_an_outside_cluster_gives_the_same_results_and_may_be_lost(home, mine, tls, tmp_path):
    port, elsewhere = free_port(), tmp_path / "elsewhere"
    likert = EXAMPLES["example-likert"]
    one_model = likert.request.analysis.replace(**ONE_MODEL)
    jobs = [
        (EXAMPLES["example-slider"].request, EXAMPLES["example-slider"].data()),
        (likert.request.replace(analysis=one_model), likert.data()),
    ]

    def results(workspace):
        keys = [workspace.submit(*job) for job in jobs]
        assert all(finished(workspace, key) for key in keys)
        outcomes = [workspace.analysis(key).outcome() for key in keys]
        summaries = [command_for(one.request.kind.key).summary(one.result) for one in outcomes]
        return [{k: v for k, v in one.items() if "seconds" not in k} for one in summaries]

    with Server(tmp_path / "embedded", workers=2) as server:
        embedded = results(Workspace(Store(server.home), Settings(), "owner"))
    with Server(home, environment=tls, scheduler=f"tls://127.0.0.1:{port}"), ExitStack() as cluster:
        start_cluster(cluster, port, tls, elsewhere)
        assert fingerprint(results(mine)) == fingerprint(embedded)
        key = under_way(mine)
        cluster.close()
        wait_for(lambda: "scheduler" in mine.waiting(mine.analysis(key))[1])
        assert mine.analysis(key).state == "queued"
        start_cluster(cluster, port, tls, elsewhere)
        assert finished(mine, key)
    assert not (elsewhere / "unused").exists()
