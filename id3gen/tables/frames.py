"""Takes tables that are already in memory, sharing their arrays wherever it can."""

from collections.abc import Iterable, Mapping, Sequence, Set, Sized
from itertools import chain, pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import Id3genError
from .objects import from_levels, from_objects
from .reading import Reading
from .table import Place, Table, named
from .values import (
    DAY,
    Coded,
    Typed,
    from_floats,
    from_integers,
    from_moments,
    from_texts,
    physical_codes,
)

#: Up to here a dict numbers a column's values in less time than Polars needs to plan a query.
_SHORT_COLUMN = 1500
_FIRST_DAY, _LAST_DAY = np.array(["0001-01-01", "9999-12-31"], "M8[D]").view(np.int64)


def frame_table(data: Any, reading: Reading) -> Table:
    """Wrap a pandas, Polars or Arrow table, a NumPy array, a mapping, or rows or dicts."""
    columns: Sequence[Any]
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        names, columns, n_rows = data.columns, data.get_columns(), data.height
    elif _is_pandas(data) and data.ndim == 2:
        return _pandas_table(data, reading)
    elif _is_pandas(data):
        return frame_table([data.to_dict()], reading)
    elif isinstance(data, np.ndarray) and (data.dtype.names or data.ndim == 2):
        names = list(data.dtype.names or _given_names(reading))
        columns = [data[name] for name in names] if data.dtype.names else list(data.T)
        n_rows = len(data)
    elif hasattr(data, "__arrow_c_stream__"):
        given = getattr(data, "column_names", ())
        named(given, given)
        return frame_table(pl.DataFrame(data), reading)
    elif isinstance(data, Mapping):
        return _mapping_table(data, reading)
    elif isinstance(data, Iterable):
        return _rows_table(list(data), reading)
    else:
        raise Id3genError(
            f"Cannot read a table from {type(data).__name__}. Pass a file's path, a pandas, "
            "Polars or Arrow table, a NumPy array, or a list of dicts or rows."
        )
    return Table(_named(names, columns, reading), n_rows, from_column, reading)


def columns_of(records: Sequence[Mapping[Any, Any]]) -> dict[str, list[Any]]:
    """Turn dicts into columns. A key that some lack is a gap there."""
    names = dict.fromkeys(chain.from_iterable(records))
    return named(names, ([record.get(name) for record in records] for name in names))


def from_column(column: Any, place: Place) -> Typed:
    if isinstance(column, pl.Series):
        return _from_polars(column, place)
    if isinstance(column, np.ndarray):
        return _from_array(column, place)
    if _is_pandas(column):
        return _from_pandas(column, place)
    if hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__"):
        return _from_polars(pl.Series(column), place)
    return from_objects(list(column), place)


def _is_pandas(data: object) -> bool:
    return hasattr(type(data), "iloc")


def _pandas_table(frame: Any, reading: Reading) -> Table:
    def convert(label: object, place: Place) -> Typed:
        return _from_pandas(frame[label], place)

    labels = frame.columns.tolist()
    named(labels, labels)
    return Table(_named(labels, labels, reading), len(frame), convert, reading)


def _mapping_table(data: Mapping[Any, Any], reading: Reading) -> Table:
    if not data or not all(map(_holds_values, data.values())):
        return _rows_table([data], reading)
    columns = _named(list(data), list(data.values()), reading)
    _require_rows_in_order(columns)
    lengths = {len(column): name for name, column in columns.items()}
    if len(lengths) > 1:
        found = " and ".join(f"{name!r} has {length:,}" for length, name in lengths.items())
        raise Id3genError(f"The columns differ in their number of rows: {found}.")
    return Table(columns, next(iter(lengths)), from_column, reading)


def _holds_values(value: object) -> bool:
    sized = isinstance(value, Sized) and not isinstance(value, str | bytes)
    return sized and getattr(value, "ndim", 1) > 0


def _require_rows_in_order(columns: Mapping[str, Any]) -> None:
    """Rows are paired by position, which means nothing where a column goes by keys."""
    indexes = {name: column.index for name, column in columns.items() if _is_pandas(column)}
    for before, name in pairwise(indexes):
        if not indexes[name].equals(indexes[before]):
            raise Id3genError(
                f"Columns {before!r} and {name!r} have different indexes. "
                "Line them up in a data frame."
            )
    for name, column in columns.items():
        if isinstance(column, Mapping | Set):
            raise Id3genError(
                f"Column {name!r} is a {type(column).__name__}, where a list of values is needed. "
                "From pandas, pass the frame itself."
            )


def _rows_table(rows: list[Any], reading: Reading) -> Table:
    if all(isinstance(row, Mapping) for row in rows):
        columns = columns_of(rows)
        if rows:
            columns = _named(list(columns), list(columns.values()), reading)
        return Table(columns, len(rows), from_column, reading)
    for number, row in enumerate(rows, 1):
        if isinstance(row, str | bytes | Mapping) or not isinstance(row, Sized):
            raise Id3genError(
                f"Row {number} is of type {type(row).__name__}. "
                "Make every row a dict, or every row a list or tuple."
            )
    names = reading.columns or getattr(rows[0], "_fields", None) or _given_names(reading)
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise Id3genError(f"Row {number} has {len(row)} values for {len(names)} columns.")
    return Table(named(names, zip(*rows, strict=True)), len(rows), from_column, reading)


def _given_names(reading: Reading) -> tuple[str, ...]:
    if not reading.columns:
        raise Id3genError("These rows have no column names. Give them with columns=[...].")
    return reading.columns


def _named(names: Sequence[Any], columns: Sequence[Any], reading: Reading) -> dict[str, Any]:
    names = reading.columns or names
    if len(names) != len(columns):
        raise Id3genError(f"columns= has {len(names)} names for {len(columns)} columns.")
    return named(names, columns)


def _from_array(array: NDArray[Any], place: Place, utc: bool = False) -> Typed:
    kind = array.dtype.kind
    if array.ndim != 1 or isinstance(array, np.ma.MaskedArray):
        return from_objects(array.tolist(), place)
    if kind == "f":
        return from_floats(np.ascontiguousarray(array, np.float64))
    if kind in "iu":
        return from_integers(array)
    if kind == "b":
        return Coded("boolean", (False, True), array.astype(np.int8))
    if kind == "M":
        moments = from_moments(array, utc)
        days = moments.numbers if moments.type == "date" else moments.numbers / DAY
        if (
            outside := (days < _FIRST_DAY) | (days > _LAST_DAY + (days is not moments.numbers))
        ).any():
            raise place.error(int(outside.argmax()), "the year is not between 1 and 9999.")
        return moments
    return from_objects(list(array) if kind == "m" else array.tolist(), place)


def _from_polars(series: pl.Series, place: Place) -> Typed:
    dtype = series.dtype
    if isinstance(dtype, pl.String | pl.Categorical) and len(series) <= _SHORT_COLUMN:
        return from_objects(series.to_list(), place)
    if isinstance(dtype, pl.String):
        return from_texts(series)
    if isinstance(dtype, pl.Enum):
        return Coded("text", dtype.categories.to_list(), physical_codes(series))
    if isinstance(dtype, pl.Categorical):
        return _from_polars_categorical(series, dtype.categories)
    if dtype.is_float() or isinstance(dtype, pl.Date):
        return _from_array(series.to_numpy(), place)
    if isinstance(dtype, pl.Datetime):
        return _from_array(series.to_numpy(), place, utc=dtype.time_zone is not None)
    if isinstance(dtype, pl.Boolean):
        return Coded("boolean", (False, True), physical_codes(series))
    if dtype.is_integer() and not isinstance(dtype, pl.Int128 | pl.UInt128):
        if series.has_nulls():
            return from_integers(series.fill_null(0).to_numpy(), series.is_null().to_numpy())
        return from_integers(series.to_numpy())
    if isinstance(dtype, pl.Decimal):
        # By way of text, which rounds once where a division would round twice.
        numbers = series.cast(pl.String).cast(pl.Float64).to_numpy()
        if not (np.abs(numbers) >= 2.0**53).any():
            return from_floats(numbers)
    return from_objects(series.to_list(), place)


def _from_polars_categorical(series: pl.Series, pool: pl.Categories) -> Coded:
    # Such columns share a pool of categories, most of which may belong to other columns.
    codes = physical_codes(series)
    if (highest := int(codes.max())) > _SHORT_COLUMN:
        return from_texts(series.cast(pl.String))
    levels = [pool[code] for code in range(highest + 1)]
    return Coded("text", levels, codes.astype(np.int8) if highest < 128 else codes)


def _from_pandas(series: Any, place: Place) -> Typed:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return _from_array(series.values, place)
    array = series.array
    if dtype.name == "category":
        return from_levels(array.categories.tolist(), array.codes, place)
    if hasattr(dtype, "pyarrow_dtype"):
        return _from_polars(pl.Series(array.__arrow_array__()), place)
    if getattr(dtype, "storage", None) == "pyarrow":
        encoded = array.__arrow_array__().dictionary_encode().combine_chunks()
        codes = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
        return Coded("text", encoded.dictionary.to_pylist(), codes.to_numpy())
    if getattr(dtype, "tz", None) is not None:
        return _from_array(array.tz_convert(None).to_numpy(), place, utc=True)
    if hasattr(dtype, "numpy_dtype"):
        if dtype.kind in "iu":
            return from_integers(array.to_numpy(dtype.numpy_dtype, na_value=0), array.isna())
        if dtype.kind == "f":
            return from_floats(np.ascontiguousarray(array.to_numpy(np.float64, na_value=np.nan)))
    return from_objects(np.asarray(array, object).tolist(), place)
