"""The options that name rows in a database, in place of a file."""

import click

from ..indatabase import PLACES
from .options import combined

#: Each becomes a keyword of the same name in `id3gen.learn`.
database_options = combined(
    click.option("--db", metavar="URL", help="A database to read, in place of DATA."),
    click.option("--table", metavar="NAME", help="The table or view in the database."),
    click.option(
        "--query", metavar="SQL", help="A SELECT that gives the rows, in place of a table."
    ),
    click.option(
        "--count-in",
        type=click.Choice(PLACES),
        help="Where to count the rows. The default is memory if they fit.",
    ),
)


def database_file(url: str | None) -> str | None:
    """The file that a URL names, if its engine keeps a database in one."""
    if url is None:
        return None
    from ..database.urls import parse_url

    address = parse_url(url)[1]
    return None if address.host else address.database
