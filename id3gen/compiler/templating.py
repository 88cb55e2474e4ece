"""Finds templates, and says where one goes wrong."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from traceback import walk_tb

import jinja2
from jinja2 import nodes

from ..errors import Id3genError, unknown_name
from .filters import FILTERS
from .target import Target

#: Put before a template's name, this reaches the original from a file that overrides it.
ORIGINAL = "builtin"


def render(
    target: Target, variables: Mapping[str, object], folder: Path | None, file: Path | None
) -> str:
    """Render `file`, or else the target's template. Those in `folder` replace the originals."""
    filters = tuple(target.filters.items())
    with _located():
        if folder is None and file is None:
            return (
                _shared(target.template_folder, filters)
                .get_template(target.template)
                .render(variables)
            )
        if file is not None and not file.is_file():
            raise Id3genError(f"No template file at {file}.")
        own = [path for path in (file and file.parent, folder) if path is not None]
        environment = _environment(target.template_folder, filters, *own)
        if folder is not None:
            _check_overrides(environment, folder, required=file is None)
        if file is not None:
            _check_blocks(environment, file.name)
        return environment.get_template(file.name if file else target.template).render(variables)


def _environment(
    home: Path | None, filters: tuple[tuple[str, Callable[..., object]], ...], *own: Path
) -> jinja2.Environment:
    originals = jinja2.ChoiceLoader(
        [_in_folders(*[home] if home else []), jinja2.PackageLoader("id3gen_templates", "")]
    )
    loaders = [jinja2.PrefixLoader({ORIGINAL: originals}), _in_folders(*own), originals]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update({**FILTERS, **dict(filters)})
    return environment


_shared = lru_cache(maxsize=16)(_environment)


def _in_folders(*folders: Path) -> jinja2.BaseLoader:
    return jinja2.FileSystemLoader(folders, encoding="utf-8-sig")


def _check_overrides(environment: jinja2.Environment, folder: Path, *, required: bool) -> None:
    """Refuse a folder that would change nothing, which Jinja would pass over in silence."""
    if not folder.is_dir():
        raise Id3genError(f"No template folder at {folder}.")
    listing = (name.partition("/") for name in environment.list_templates(["j2"]))
    originals = [name for prefix, _, name in listing if prefix == ORIGINAL]
    overrides = [name for name in originals if (folder / name).is_file()]
    if required and not overrides:
        stray = min(folder.rglob("*.j2"), default=None)
        if stray is None:
            raise Id3genError(f"{folder} holds no .j2 file. docs/templates.md lists the names.")
        hint = unknown_name("template", stray.relative_to(folder).as_posix(), originals)
        raise Id3genError(f"Nothing in {folder} overrides a template. {hint}")
    for name in overrides:
        _check_blocks(environment, name)


def _check_blocks(environment: jinja2.Environment, name: str) -> None:
    """Refuse a block that no parent template has, which Jinja would drop in silence."""
    child, filename = _parsed(environment, name)
    chain, offered, current = [name], set[str](), child
    while extends := current.find(nodes.Extends):
        if not isinstance(extends.template, nodes.Const):
            return
        parent = extends.template.value
        place = f"{filename}, line {extends.lineno}"
        if parent in chain:
            raise Id3genError(f"{place}: It extends itself. Extend '{ORIGINAL}/{parent}'.")
        try:
            current, _ = _parsed(environment, parent)
        except jinja2.TemplateNotFound:
            hint = unknown_name("template", parent, environment.list_templates(["j2"]))
            raise Id3genError(f"{place}: {hint}") from None
        chain.append(parent)
        offered.update(block.name for block in current.find_all(nodes.Block))
    for block in child.body if len(chain) > 1 else ():
        if isinstance(block, nodes.Block) and block.name not in offered:
            hint = unknown_name("block", block.name, sorted(offered))
            raise Id3genError(f"{filename}, line {block.lineno}: {hint}")


def _parsed(environment: jinja2.Environment, name: str) -> tuple[nodes.Template, str | None]:
    assert environment.loader is not None
    try:
        source, filename, _ = environment.loader.get_source(environment, name)
    except UnicodeDecodeError:
        raise Id3genError(f"The template {name} is not UTF-8 text. Save it as UTF-8.") from None
    return environment.parse(source, name, filename), filename


@contextmanager
def _located() -> Iterator[None]:
    """Put any failure in a template on one line that starts with its file and line."""
    try:
        yield
    except Id3genError:
        raise
    except Exception as error:
        # Jinja gives a traceback one frame for each template line that was running.
        places = [
            f"{frame.f_code.co_filename}, line {line}: "
            for frame, line in walk_tb(error.__traceback__)
            if "__jinja_exception__" in frame.f_globals
        ]
        if isinstance(error, jinja2.TemplateSyntaxError):
            places.append(f"{error.filename}, line {error.lineno}: ")
        raise Id3genError("".join(places[-1:]) + _cause(error)) from error


def _cause(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"No template named {error.name!r}."
    if isinstance(error, RecursionError):
        return "The template recurses too deeply. Loop over `lines` instead."
    if isinstance(error, jinja2.TemplateError):
        return f"{str(error.message).rstrip('.')}."
    return f"{type(error).__name__}: {error}."
