"""Prints the tables of docs/performance.md, with the peers timed in the same run.

python benchmarks/speed.py [PART...]
"""

import click
import speed_commands
import speed_learning
import speed_rules

PARTS = {
    part.__name__: part
    for part in (
        speed_learning.fit,
        speed_learning.memory,
        speed_learning.small,
        speed_learning.criterion,
        speed_learning.predict,
        speed_commands.commands,
        speed_rules.python,
        speed_rules.sql,
        speed_rules.compiling,
    )
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    for name in parts or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
