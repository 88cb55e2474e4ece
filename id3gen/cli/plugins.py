"""`id3gen plugins`: list what is registered, or start a new plugin."""

from pathlib import Path
from shlex import quote

import click

from ..files import write_files
from ..registry import HOOKS, Kind, registry_for
from .console import deliver, remark
from .options import plugin_option

_HEADINGS: dict[Kind, str] = {
    "criterion": "Criteria (--criterion)",
    "target": "Targets (--to)",
    "dialect": "SQL dialects (--dialect)",
}


@click.group("plugins", invoke_without_command=True)
@plugin_option
@click.pass_context
def command(context: click.Context, plugins: tuple[Path, ...]) -> None:
    """List the criteria, targets and SQL dialects, or start a new one."""
    if context.invoked_subcommand:
        return
    registry = registry_for(plugins)
    sections = {
        heading: [
            (entry.item.name, entry.plugin.origin, getattr(entry.item, "description", ""))
            for entry in registry.entries(kind)
        ]
        for kind, heading in _HEADINGS.items()
    }
    rows = [row for section in sections.values() for row in section]
    names, origins = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    lines = []
    for heading, section in sections.items():
        lines += ["", heading]
        lines += [f"  {a:{names}}  {b:{origins}}  {c}".rstrip(" .") for a, b, c in section]
    deliver("\n".join(lines[1:]) + "\n")


@command.command("new")
@click.argument("name")
@click.option("--kind", type=click.Choice(list(HOOKS)), default="criterion", show_default=True)
@click.option("--out", type=click.Path(path_type=Path), help="The folder to make.  [default: NAME]")
def new(name: str, kind: Kind, out: Path | None) -> None:
    """Write an installable plugin package, with tests that pass."""
    from ..scaffold import scaffold

    folder = out or Path(name)
    files = scaffold(name, kind, folder)
    write_files(files)
    deliver("".join(f"{path}\n" for path in files))
    remark(f'Next: cd {quote(str(folder))} && pip install -e ".[test]" && pytest')
