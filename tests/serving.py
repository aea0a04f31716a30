"""A real server in a process of its own, for tests and benchmarks."""

import os
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil

from tests.folders import ROOT

COMMAND = (sys.executable, str(ROOT / "cli.py"))


def chromium_path(*preferred):
    names = (*preferred, "chromium", "chromium-browser", "google-chrome", "chrome")
    found = [os.environ.get("SCALEWRIGHT_CHROMIUM"), *map(shutil.which, names)]
    return next(filter(None, found), None)


def wait_for(condition, seconds=120, pause=0.05):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
    return value


def all_gone(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return wait_for(lambda: not any(map(alive, processes)), seconds=20)


class Server:
    """`scalewright serve` on a free loopback port. Keywords become SCALEWRIGHT_* settings."""

    def __init__(self, home, port=0, environment=None, command=COMMAND, **settings):
        self.home = Path(home)
        variables = {f"SCALEWRIGHT_{name.upper()}": str(value) for name, value in settings.items()}
        self.process = subprocess.Popen(
            [*command, "serve", "--port", str(port)],
            env={**os.environ, **(environment or {}), **variables, "SCALEWRIGHT_HOME": str(home)},
            stdout=subprocess.PIPE,
            text=True,
            process_group=0 if os.name == "posix" else None,
        )
        printed = "".join(self.process.stdout.readline() for _ in range(3))
        address, self.keeper_link = re.findall(r"http://\S+", printed)
        self.url = address.rstrip("/")
        with urllib.request.urlopen(f"{self.url}/healthz", timeout=90) as response:
            assert response.status == 200

    def processes(self):
        root = psutil.Process(self.process.pid)
        return [root, *root.children(recursive=True)]

    def stop(self):
        processes = self.processes() if self.process.poll() is None else []
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(timeout=20)
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
