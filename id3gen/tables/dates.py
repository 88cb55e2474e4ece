"""Reads dates and timestamps in their usual spellings."""

import polars as pl

from .numbers import Ambiguous
from .reading import Reading
from .table import shown

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?<year>[0-9]{4}|[0-9]{2})"
_TIME = (
    r"(?:(?:T|,? +)(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})"
    r"(?::(?<second>[0-9]{2})(?:[.,](?<fraction>[0-9]{1,9}))?)? ?(?<half>[ap]m)?"
    r" ?(?<zone>Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?)?)?"
)
#: Each spelling, with whether its day and month may be the other way round.
_SPELLINGS = {
    r"(?<year>[0-9]{4})[-/.年](?<month>[0-9]{1,2})[-/.月](?<day>[0-9]{1,2})日?": False,
    r"(?<day>[0-9]{1,2})[-/.](?<month>[0-9]{1,2})[-/.](?<year>[0-9]{4})": True,
    r"(?<day>[0-9]{1,2})/(?<month>[0-9]{1,2})/(?<year>[0-9]{2})": True,
    r"(?<day>[0-9]{2})\.(?<month>[0-9]{2})\.(?<year>[0-9]{2})": True,
    rf"{_DAY}\.?[- /]?{_MONTH}[- /,]? ?{_YEAR}": False,
    rf"{_MONTH}[- ]{_DAY},?[- ]{_YEAR}": False,
}
#: True of every date, and much quicker to test than the spellings.
MAYBE_DATE = (
    rf"(?i)^[0-9]{{1,4}}[-/.年][0-9]{{1,2}}[-/.月][0-9]|(?:{'|'.join(_MONTHS)}).*[0-9]{{2}}"
)
_ISO = {
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$": "%Y-%m-%d",
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9:]{6}[0-5][0-9](\.[0-9]{1,6})?$": "%Y-%m-%d %H:%M:%S%.f",
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{6}[0-5][0-9](\.[0-9]{1,6})?$": "%Y-%m-%dT%H:%M:%S%.f",
}
#: Two-digit years fall in the hundred years from here on, as in POSIX.
FIRST_YEAR = 1969
#: These are as likely to be a birth in one century as a due date in the next.
_YEARS_IN_DOUBT = (40, 68)
FULL_YEAR = r"^[^:]*[0-9]{4}"


def read_dates(texts: pl.Series, reading: Reading) -> pl.Series:
    """Give dates, or timestamps where any text has a time; null for what is neither."""
    moments = _iso_dates(texts)
    if moments is None:
        parts = _parts(texts, reading.date_order)
        if parts is None:
            return pl.repeat(None, len(texts), dtype=pl.Date, eager=True)
        moments = _assemble(_with_full_years(parts, texts, reading.first_year), texts)
    in_range = moments.dt.year().is_between(1, 9999).fill_null(False)
    return pl.select(pl.when(in_range).then(moments)).to_series()


def _iso_dates(texts: pl.Series) -> pl.Series | None:
    for pattern, layout in _ISO.items():
        if texts.head(10).str.contains(pattern).all() and texts.str.contains(pattern).all():
            if "%H" not in layout:
                return texts.str.to_date(layout, strict=False, cache=False)
            return texts.str.to_datetime(layout, time_unit="us", strict=False, cache=False)
    return None


def _parts(texts: pl.Series, order: str | None) -> pl.DataFrame | None:
    """Cut each text into its year, month and so on, with `at` for its position."""
    names = {name: str(number) for number, name in enumerate(_MONTHS, 1)}
    month = pl.col("month").str.slice(0, 3).str.to_lowercase().replace(names)
    found = []
    for spelling, swappable in _SPELLINGS.items():
        pattern = f"(?i)^{spelling}{_TIME}$"
        if len(at := texts.str.contains(pattern).arg_true()):
            parts = texts.gather(at).str.extract_groups(pattern).struct.unnest()
            found.append(parts.with_columns(at=at, month=month, swappable=swappable))
    if not found:
        return None
    parts = pl.concat(found, how="diagonal").sort("at")
    if (order or _date_order(parts.filter("swappable"), texts)) == "dmy":
        return parts
    return parts.with_columns(
        day=pl.when("swappable").then("month").otherwise("day"),
        month=pl.when("swappable").then("day").otherwise("month"),
    )


def _date_order(parts: pl.DataFrame, texts: pl.Series) -> str:
    first, second = parts["day"].cast(pl.Int32), parts["month"].cast(pl.Int32)
    day_first = parts["at"].filter(first.is_between(13, 31) & (second <= 12))
    month_first = parts["at"].filter(second.is_between(13, 31) & (first <= 12))
    if len(day_first) and len(month_first):
        raise Ambiguous(
            max(day_first[0], month_first[0]),
            f"{shown(texts[day_first[0]])} is day-first but {shown(texts[month_first[0]])} is "
            "month-first. Write the dates alike, or read them as text with --categorical.",
        )
    doubtful = parts["at"].filter((first != second) & (first <= 12) & (second <= 12))
    if len(doubtful) and not len(day_first) and not len(month_first):
        raise Ambiguous(
            doubtful[0],
            f"the date {shown(texts[doubtful[0]])} could be day-first or month-first. "
            "Say which with --date-order dmy or --date-order mdy.",
        )
    return "mdy" if len(month_first) else "dmy"


def _with_full_years(parts: pl.DataFrame, texts: pl.Series, first: int | None) -> pl.DataFrame:
    short, year = pl.col("year").str.len_bytes() == 2, pl.col("year").cast(pl.Int64)
    if not first and len(at := parts.filter(short, year.is_between(*_YEARS_IN_DOUBT))["at"]):
        raise Ambiguous(
            at[0],
            f"the year in {shown(texts[at[0]])} could be in the 1900s or the 2000s. "
            "Name the earliest possible year, such as --first-year 1930.",
        )
    first = first or FIRST_YEAR
    return parts.with_columns(
        year=pl.when(short).then(first + (year - first) % 100).otherwise(year)
    )


def _assemble(parts: pl.DataFrame, texts: pl.Series) -> pl.Series:
    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    moment = pl.format("{}-{}-{}", "year", "month", "day").str.to_date("%Y-%m-%d", strict=False)
    zoned = parts["zone"].is_not_null()
    if zoned.any() and not zoned.all():
        at, other = parts["at"].filter(~zoned)[0], parts["at"].filter(zoned)[0]
        raise Ambiguous(
            at,
            f"{shown(texts[at])} has no time zone but {shown(texts[other])} has one. "
            "Give all a zone or none, or read them as text with --categorical.",
        )
    if parts["hour"].is_not_null().any():
        half = pl.col("half").str.to_lowercase()
        hour = pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12)
        hour += (half == "pm").fill_null(False) * 12
        zone = pl.col("zone").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64, strict=False)
        offset = (zone.sign() * (zone.abs() // 100 * 60 + zone.abs() % 100)).fill_null(0)
        seconds = (hour * 60 + number("minute") - offset) * 60 + number("second")
        nanoseconds = pl.col("fraction").str.pad_end(9, "0").cast(pl.Int64).fill_null(0)
        micros = (
            moment.cast(pl.Int64) * 86_400 * 10**6 + seconds * 10**6 + (nanoseconds + 999) // 1000
        )
        hours = pl.when(half.is_null()).then(23).otherwise(12)
        valid = (number("hour") <= hours) & (number("minute") < 60) & (number("second") < 60)
        moment = pl.when(valid).then(micros).cast(pl.Datetime("us", "UTC" if zoned.any() else None))
    every = pl.DataFrame({"at": pl.int_range(len(texts), dtype=pl.UInt32, eager=True)})
    read = parts.select("at", moment=moment)
    return every.join(read, on="at", how="left", maintain_order="left")["moment"]
