"""Reads a criterion's parameters from text such as `q=2,costs=costs.csv`, by its signature."""

import inspect
import re
from collections.abc import Callable
from math import isfinite

from .errors import Id3genError, listed, unknown_name
from .tree import Value

_SETTING = re.compile(r"""\s*([^\s=,][^=,]*?)\s*=\s*("[^"]*"|'[^']*'|[^,]*?)\s*(?:,|\Z)""")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_TRUTHS = {"true": True, "false": False}
#: By the name of a parameter's type: the types that it accepts, and how to ask for them.
_ACCEPTED = {
    "bool": ((bool,), "true or false"),
    "int": ((int,), "a whole number"),
    "float": ((int, float), "a number"),
}


def read_parameters(text: str, function: Callable[..., object]) -> dict[str, Value]:
    """Give the keywords to call `function` with, after its one positional argument."""
    settings = _settings(text)
    try:
        signature = inspect.signature(function)
    except ValueError:  # Compiled functions need not have one.
        return {name: _literal(value) for name, value in settings.items()}
    try:
        taken = signature.bind_partial(None).arguments
    except TypeError:
        raise Id3genError("Its function takes no argument. Give it one, `splits`.") from None
    others = [each for each in signature.parameters.values() if each.name not in taken]
    takes_any = any(each.kind is each.VAR_KEYWORD for each in others)
    known = {p.name: p for p in others if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    for name in settings:
        if name not in known and not takes_any:
            if known:
                raise unknown_name("parameter", name, known)
            raise Id3genError(f"It takes no parameters. Leave out {listed(settings)}.")
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in settings:
            raise Id3genError(
                f"It needs the parameter {name!r}. Add ':{name}=VALUE' to the criterion's name, "
                "or give the parameter a default."
            )
    return {name: _value(name, value, known.get(name)) for name, value in settings.items()}


def _settings(text: str) -> dict[str, str]:
    settings: dict[str, str] = {}
    position, text = 0, text.rstrip()
    while position < len(text):
        if not (match := _SETTING.match(text, position)):
            raise Id3genError(
                f"Cannot read {text[position:]!r}. Write parameters as key=value,key=value, "
                "with quotes around a value that holds a comma."
            )
        if match[1] in settings:
            raise Id3genError(f"The parameter {match[1]!r} is set twice. Keep one.")
        settings[match[1]] = match[2]
        position = match.end()
    return settings


def _value(name: str, text: str, parameter: inspect.Parameter | None) -> Value:
    value = _literal(text)
    wanted = _type_name(parameter) if parameter else ""
    if wanted == "str" and not isinstance(value, str):
        return text
    if wanted in _ACCEPTED:
        types, description = _ACCEPTED[wanted]
        if type(value) not in types:
            raise Id3genError(f"The parameter {name!r} cannot be {text!r}. Give {description}.")
    return value


def _type_name(parameter: inspect.Parameter) -> str:
    """Go by the annotation, or else by the default, where `q=2` need not mean whole numbers."""
    if parameter.annotation is not parameter.empty:
        name = getattr(parameter.annotation, "__name__", str(parameter.annotation))
        return name.removesuffix(" | None")
    return "float" if type(parameter.default) is int else type(parameter.default).__name__


def _literal(text: str) -> Value:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    if _NUMBER.fullmatch(text) and isfinite(float(text)):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return _TRUTHS.get(text.lower(), text)
