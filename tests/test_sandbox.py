import os
import signal
import tempfile
import time
from pathlib import Path

import pytest

from pincite.errors import InvalidInput, TooLarge
from pincite.sandbox import Crashed, Sandbox, heartbeat
from tests.files import ROOT


@pytest.fixture(autouse=True)
def _importable_in_the_subprocess(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def refuse():
    raise InvalidInput("No.")


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def hoard():
    held = b"x" * 400 * 2**20
    time.sleep(600)
    return held


def plod(beats):
    for _ in range(beats):
        time.sleep(0.1)
        heartbeat()
    print("noise on stdout")
    return "done"


def test_an_error_keeps_its_kind_and_the_process():
    with Sandbox() as sandbox:
        first = sandbox.call(os.getpid)
        with pytest.raises(InvalidInput, match="No"):
            sandbox.call(refuse)
        with pytest.raises(Crashed, match="ValueError"):
            sandbox.call(int, "x")
        assert sandbox.call(os.getpid) == first != os.getpid()


def test_a_crash_is_reported_and_the_next_call_works():
    with Sandbox() as sandbox:
        with pytest.raises(Crashed, match="exit code -9"):
            sandbox.call(die)
        assert sandbox.call(abs, -2) == 2


def test_too_much_memory_ends_the_call():
    with Sandbox(max_memory_bytes=200 * 2**20) as sandbox, pytest.raises(TooLarge, match="200 MB"):
        sandbox.call(hoard)


def test_silence_ends_the_call_but_slow_progress_does_not():
    with Sandbox(max_silent_seconds=3) as sandbox:
        assert sandbox.call(plod, 35) == "done"
        with pytest.raises(TooLarge, match="no progress"):
            sandbox.call(time.sleep, 600)


def test_temporary_files_go_with_the_process():
    with Sandbox() as sandbox:
        left_behind = Path(sandbox.call(tempfile.mkdtemp))
        assert left_behind.exists()

    assert not left_behind.exists()


def test_python_files_in_the_working_folder_are_not_imported(tmp_path, monkeypatch):
    (tmp_path / "psutil.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)

    with Sandbox() as sandbox:
        assert sandbox.call(abs, -2) == 2
