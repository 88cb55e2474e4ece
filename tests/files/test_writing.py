import errno
import os
from pathlib import Path

import pytest

from id3gen import Id3genError
from id3gen.files import write_files


@pytest.fixture
def outputs(tmp_path):
    (tmp_path / "old.txt").write_text("earlier")
    return {tmp_path / name: "new" for name in ("old.txt", "fresh/deep/a.txt", "b.txt")}


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.rglob("*")}


def test_all_files_are_written_and_nothing_else_is_left(tmp_path, outputs):
    write_files(outputs)
    written = dict.fromkeys(("old.txt", "a.txt", "b.txt"), "new")
    assert contents(tmp_path) == {**written, "fresh": False, "deep": False}


@pytest.mark.parametrize("failing_call", [1, 2, 3])
@pytest.mark.parametrize("step", [(os, "fsync"), (Path, "replace")], ids=["writing", "renaming"])
@pytest.mark.parametrize(
    ("fault", "seen"),
    [(OSError(errno.ENOSPC, "No space left"), Id3genError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_fault_half_way_changes_nothing(
    tmp_path, outputs, monkeypatch, step, failing_call, fault, seen
):
    real, calls = getattr(*step), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == failing_call:
            raise fault
        return real(*arguments)

    monkeypatch.setattr(*step, failing)
    with pytest.raises(seen):
        write_files(outputs)
    assert contents(tmp_path) == {"old.txt": "earlier"}


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_not_overwritten_under_another_name(tmp_path, outputs, link):
    link(tmp_path / "input.csv", tmp_path / "old.txt")
    with pytest.raises(Id3genError, match="is an input"):
        write_files(outputs, inputs=[None, str(tmp_path / "input.csv")])
    assert contents(tmp_path) == {"old.txt": "earlier", "input.csv": "earlier"}


def test_links_and_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_files({link: "new"})
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_folder_in_the_way_is_named(tmp_path, outputs):
    (tmp_path / "b.txt").mkdir()
    with pytest.raises(Id3genError, match=r"b\.txt': it is a folder"):
        write_files(outputs)
    assert contents(tmp_path) == {"old.txt": "earlier", "b.txt": False}
