import os
import pty
import subprocess
import sys
from pathlib import Path

WEATHER = Path(__file__).parents[2] / "examples" / "textbook" / "weather.csv"
CREDIT = WEATHER.parents[1] / "credit.csv"


def terminal_output(table, target, cache, first=""):
    ours, theirs = pty.openpty()
    program = f"{first}\nfrom id3gen.cli import run; run()"
    command = [sys.executable, "-c", program, "learn", table, "--target", target, "--no-prune"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "TERM": "xterm"}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment)
    os.close(theirs)
    chunks = []
    with open(ours, "rb", buffering=0) as terminal:
        try:
            while chunk := terminal.read(4096):
                chunks.append(chunk)
        except OSError:  # How Linux reports that the other end has closed.
            pass
    assert process.wait() == 0
    return b"".join(chunks).decode()


def test_the_loops_are_compiled_once_and_a_terminal_is_told(tmp_path):
    assert terminal_output(CREDIT, "Status", tmp_path).count("Compiling the counting loops") == 1
    assert "Compiling" not in terminal_output(WEATHER, "play", tmp_path)
    assert "Compiling" not in terminal_output(CREDIT, "Status", tmp_path)


def test_a_terminal_is_told_how_to_keep_the_loops_where_no_folder_can(tmp_path):
    # Permissions would not stop root, so Numba is left with no place to look.
    no_folders = "from numba.core.caching import CacheImpl; CacheImpl._locator_classes.clear()"
    output = terminal_output(WEATHER, "play", tmp_path, no_folders)
    assert "set NUMBA_CACHE_DIR to a writable folder" in output
