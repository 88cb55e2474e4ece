"""The command as a process: signals, pipes, locales and terminals."""

import os
import pty
import resource
import select
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

import id3gen
from id3gen.cli import main

ID3GEN = [sys.executable, "-m", "id3gen"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
PREDICT = [*ID3GEN, "predict", "tree.json", "rows.csv"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    id3gen.learn({"声音": ["粗", "细"], "y": ["男", "女"]}, "y", algorithm="id3").save("tree.json")
    (tmp_path / "rows.csv").write_text("声音\n" + "粗\n无\n" * 50_000, "utf-8")
    (tmp_path / "out.csv").write_text("earlier")
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "suggestion"),
    [
        (["predcit"], "'predict'"),
        (["predict", "tree.json", "rows.csv", "--unsen", "error"], "--unseen"),
        (["predict", "tre.json", "rows.csv"], "tree.json"),
    ],
)
def test_a_misspelling_gets_one_line_with_a_suggestion(arguments, suggestion):
    result = CliRunner().invoke(main, arguments)
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 2
    assert suggestion in line.partition("Did you mean")[2]


def test_chinese_passes_through_an_ascii_locale():
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = subprocess.run([*PREDICT, "--missing", "无"], env=os.environ | plain, **PIPES)
    assert result.stdout.decode().startswith("声音,prediction\n粗,男\n")
    assert result.stderr.decode().startswith("Column '声音' had no gaps")


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([*PREDICT, "--missing", "无"], **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert len(process.stderr.readlines()) == 1  # The remark on gaps.
    assert process.returncode == 141


def test_a_full_disk_leaves_the_earlier_output(folder):
    def cap_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    result = subprocess.run([*PREDICT, "-o", "out.csv"], preexec_fn=cap_file_size, **PIPES)
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith(b"error: Cannot write 'out.csv'")
    assert (folder / "out.csv").read_text() == "earlier"
    assert len(list(folder.iterdir())) == 3


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_standard_output_is_one_error():
    with open("/dev/full", "wb") as full:
        result = subprocess.run([*ID3GEN, "show", "tree.json"], stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (2, b"error: No space left on device.\n")


def read_until(screen, text):
    shown = b""
    while text not in shown:
        # The bar redraws without end, so a command that is stuck would otherwise never fail.
        assert select.select([screen], [], [], 60)[0] and len(shown) < 200_000, shown[-200:]
        shown += os.read(screen, 4096)
    return shown


def test_a_terminal_shows_progress_and_ctrl_c_leaves_the_output(folder):
    screen, terminal = pty.openpty()
    command = [*ID3GEN, "predict", "tree.json", "-", "-o", "out.csv"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = read_until(screen, b"Predicting")
        process.send_signal(signal.SIGINT)
        shown += read_until(screen, b"error: Interrupted.")
    os.close(screen)
    assert (process.returncode, b"Traceback" in shown) == (130, False)
    assert (folder / "out.csv").read_text() == "earlier"


def test_a_file_on_standard_input_is_not_overwritten(folder):
    before = (folder / "rows.csv").read_bytes()
    with open("rows.csv") as rows:
        command = [*ID3GEN, "predict", "tree.json", "-", "-o", "rows.csv"]
        assert subprocess.run(command, stdin=rows, **PIPES).returncode == 2
    assert (folder / "rows.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [(["show", "huge.json"], b"256 MiB"), (["predict", "tree.json", "wide.csv"], b"20,000")],
)
def test_input_past_a_limit_is_refused_under_caps_on_memory_and_time(arguments, limit, folder):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    with (folder / "huge.json").open("wb") as file:
        file.truncate(2**32)
    (folder / "wide.csv").write_text((",".join(map(str, range(200_000))) + "\n") * 2)
    env = os.environ | dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    result = subprocess.run([*ID3GEN, *arguments], preexec_fn=cap, env=env, **PIPES)
    assert (result.returncode, limit in result.stderr) == (2, True)


def test_help_loads_no_heavy_library():
    result = subprocess.run([sys.executable, "-X", "importtime", *ID3GEN[1:], "--help"], **PIPES)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "polars", "numba", "rich"}
