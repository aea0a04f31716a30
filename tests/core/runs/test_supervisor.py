import subprocess
import sys

from core.runs import supervisor
from tests.serving import wait_for


def test_a_runner_that_could_not_be_started_is_tried_again(tmp_path, monkeypatch):
    attempts = []

    def spawn(_):
        attempts.append(1)
        if len(attempts) == 1:
            raise OSError("Too many open files")
        return subprocess.Popen([sys.executable, "-c", ""])

    monkeypatch.setattr(supervisor, "_RESTART_SECONDS", 0.01)
    monkeypatch.setattr(supervisor.Supervisor, "_spawn", spawn)
    keeper = supervisor.Supervisor(tmp_path)
    keeper.start()
    wait_for(lambda: len(attempts) > 1 or not keeper.is_alive())
    keeper.stop()
    keeper.join()
    assert len(attempts) > 1
