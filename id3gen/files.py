"""Reads files with clear errors, and writes them whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from .errors import Id3genError


def read_bytes(path: Path, limit: int = -1) -> bytes:
    """Read a file, or its first `limit` bytes."""
    try:
        with path.expanduser().open("rb") as file:
            return file.read(limit)
    except FileNotFoundError:
        raise Id3genError(f"No such file: {str(path)!r}.{_similar_file(path)}") from None
    except (OSError, ValueError) as error:
        raise Id3genError(f"Cannot read {str(path)!r}: {_reason(error)}.") from None


def write_files(contents: Mapping[Path, str | bytes], *, inputs: Iterable[object] = ()) -> None:
    """Replace all of the files or none. `inputs` are the paths that must not be overwritten."""
    check_outputs(contents, inputs=inputs)
    path = Path()
    try:
        with ExitStack() as leftovers, ExitStack() as undo:
            drafts = {}
            for path, content in contents.items():
                data = content.encode() if isinstance(content, str) else content
                if _is_stream(path):
                    with path.open("ab") as stream:
                        stream.write(data)
                else:
                    drafts[path] = _draft(_destination(path), data, leftovers, undo)
            for path, draft in drafts.items():
                _swap_in(draft, _destination(path), leftovers, undo)
            undo.pop_all()
    except BrokenPipeError:
        raise
    except OSError as error:
        problem = f"Cannot write {str(path)!r}: {_reason(error)}."
        raise Id3genError(f"{problem} No file was changed.") from None


def check_outputs(paths: Iterable[Path], *, inputs: Iterable[object] = ()) -> None:
    """Refuse paths that must not be written. A command can call this before its long work."""
    read = {_identity(0 if str(each) == "-" else each) for each in inputs} - {None}
    for path in paths:
        destination = _destination(path)
        if _identity(destination) in read:
            raise Id3genError(
                f"{str(path)!r} is an input of this command, which would overwrite it. "
                "Write to another path."
            )
        if os.path.isdir(destination):
            raise Id3genError(f"Cannot write {str(path)!r}: it is a folder. Name a file.")
        if os.path.isfile(destination) and not os.access(destination, os.W_OK):
            raise Id3genError(f"Cannot write {str(path)!r}: it is read-only.")


def _destination(path: Path) -> Path:
    # A symbolic link stays one: the file that it points to is replaced.
    return Path(os.path.realpath(path.expanduser()))


def _is_stream(path: Path) -> bool:
    return str(path) in ("/dev/stdout", "/dev/stderr") or (path.exists() and not path.is_file())


def _identity(file: object) -> tuple[int, int] | None:
    if isinstance(file, str | os.PathLike):
        file = os.path.expanduser(file)
    if not isinstance(file, str | int) or not os.path.isfile(file):
        return None
    status = os.stat(file)
    return status.st_dev, status.st_ino


def _draft(path: Path, data: bytes, leftovers: ExitStack, undo: ExitStack) -> Path:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            undo.callback(_remove, folder)
    draft = _scratch_beside(path, leftovers)
    undo.callback(_remove, draft)
    with draft.open("xb") as file:
        if path.exists():
            shutil.copymode(path, draft)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return draft


def _swap_in(draft: Path, path: Path, leftovers: ExitStack, undo: ExitStack) -> None:
    if path.exists():
        earlier = _scratch_beside(path, leftovers)
        try:
            earlier.hardlink_to(path)
        except OSError:
            shutil.copy2(path, earlier)
        undo.callback(os.replace, earlier, path)
    else:
        undo.callback(_remove, path)
    draft.replace(path)


def _scratch_beside(path: Path, leftovers: ExitStack) -> Path:
    scratch = path.with_name(f".id3gen-{os.urandom(6).hex()}")
    leftovers.callback(_remove, scratch)
    return scratch


def _remove(path: Path) -> None:
    with suppress(OSError):
        (path.rmdir if path.is_dir() else path.unlink)()


def _reason(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()


def _similar_file(path: Path) -> str:
    from difflib import get_close_matches

    with suppress(OSError):
        for name in get_close_matches(path.name, os.listdir(path.parent), n=1, cutoff=0.7):
            return f" Did you mean {str(path.with_name(name))!r}?"
    return ""
