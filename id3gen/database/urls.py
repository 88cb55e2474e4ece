"""Takes a database URL apart. No message here repeats the URL, which may hold a password."""

import os
import re
from urllib.parse import parse_qsl, unquote, urlsplit

from ..errors import Id3genError
from ..sql import Address

PASSWORD_VARIABLE = "ID3GEN_DB_PASSWORD"
_PASSWORD_OPTION = re.compile(r"(?<=[?&])password=([^&]*)&?")


def parse_url(url: str) -> tuple[str, Address]:
    """Give the scheme, without any "+driver", and the rest. A bare path has no scheme."""
    scheme, separator, rest = url.partition("://")
    if not separator or not re.fullmatch(r"[\w+.-]+", scheme):
        return "", Address(database=url)
    scheme = scheme.partition("+")[0].lower()
    password = ""
    if option := _PASSWORD_OPTION.search(rest):
        password, rest = option[1], _PASSWORD_OPTION.sub("", rest)
    # Splitting at the last "@" keeps a password whole even if its "/", "#" or "@" is not escaped.
    login, _, place = ("", "", rest) if rest.startswith("/") else rest.rpartition("@")
    user, _, login_password = login.partition(":")
    try:
        parts = urlsplit("//" + place, allow_fragments=False)
        port = parts.port
    except ValueError:
        raise Id3genError(
            f"Cannot read the database URL. Write it as {scheme}://user@host:port/database."
        ) from None
    return scheme, Address(
        host=unquote(parts.hostname or ""),
        port=port,
        user=unquote(user),
        password=unquote(login_password or password) or os.environ.get(PASSWORD_VARIABLE, ""),
        database=unquote(parts.path.removeprefix("/")),
        options=dict(parse_qsl(parts.query)),
    )
