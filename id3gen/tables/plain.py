"""Types the columns of a frame or a clean CSV file."""

from datetime import date
from os import PathLike

import numpy as np
import polars as pl

from ..errors import Id3genError, unknown_name
from ..tree import Feature
from .columns import Column, ScoringTable, TrainingTable
from .reading import reading_from, several


def read_table(data, **reading):
    options = reading_from(reading)
    if isinstance(data, str | PathLike):
        if str(data).endswith(".parquet"):
            return pl.read_parquet(data)
        return pl.read_csv(data, infer_schema_length=None, null_values=["", *options.missing])
    if isinstance(data, pl.DataFrame):
        return data
    if type(data).__module__.startswith("pandas"):
        return pl.from_pandas(data)
    if isinstance(data, list | np.ndarray) and options.columns:
        return pl.DataFrame(data, schema=list(options.columns), orient="row", strict=False)
    return pl.DataFrame(data, infer_schema_length=None, strict=False)


def _get(frame, name):
    if name not in frame.columns:
        raise unknown_name("column", name, frame.columns)
    series = frame[name]
    if series.dtype in (pl.Categorical, pl.Enum, pl.Null):
        return series.cast(pl.String)
    if series.dtype.is_float() or series.dtype.is_decimal():
        series = series.cast(pl.Float64).fill_nan(None)
        if (series.is_finite() & (series == series.floor()) & (series.abs() < 2**53)).all():
            return series.cast(pl.Int64)
    return series.dt.cast_time_unit("us") if series.dtype == pl.Datetime else series


def _type(series):
    if series.dtype.is_integer():
        return "integer"
    names = {pl.Float64: "number", pl.Boolean: "boolean", pl.Date: "date", pl.Datetime: "timestamp"}
    return names.get(series.dtype.base_type(), "text")


def _values(series):
    return [v.isoformat() if isinstance(v, date) else v for v in series.to_list()]


def _column(series, feature):
    if not feature.categorical:
        if series.dtype == pl.String and series.null_count() < len(series):
            raise Id3genError(f"Column {feature.name!r} holds text, not a {feature.type}.")
        return Column(feature, series.to_physical().cast(pl.Float64).to_numpy())
    n = len(feature.categories)
    codes = {None: n, **{value: code for code, value in enumerate(feature.categories)}}
    values = [codes.get(value, n + 1) for value in _values(series)]
    return Column(feature, np.array(values, np.min_scalar_type(n + 1)))


def _learned(series, categorical):
    kind = _type(series)
    categorical = categorical or kind in ("text", "boolean")
    values = tuple(_values(series.drop_nulls().unique().sort())) if categorical else ()
    return _column(series, Feature(series.name, kind, categorical, values, series.has_nulls()))


def training_table(
    data,
    target,
    *,
    task=None,
    weight=None,
    ignore=(),
    categorical=(),
    numeric=(),
    all_categorical=False,
    **reading,
):
    frame = read_table(data, **reading)
    frame = frame.filter(_get(frame, target).is_not_null())
    if weight:
        frame = frame.filter(_get(frame, weight) > 0)
    categorical, numeric = several(categorical), several(numeric)
    labels = _get(frame, target)
    classes = task == "classification" if task else _type(labels) != "number"
    columns = tuple(
        _learned(
            _get(frame, name), name in categorical or (all_categorical and name not in numeric)
        )
        for name in frame.columns
        if name not in (target, weight, *several(ignore))
    )
    weights = frame[weight].cast(pl.Float64).to_numpy() if weight else None
    markers = reading_from(reading).missing
    declared = frozenset(categorical + numeric)
    return TrainingTable(columns, _learned(labels, classes), weights, markers, declared)


def scoring_table(data, features, missing_markers=(), *, unseen="allow", **reading):
    frame = read_table(data, **{"missing": missing_markers, **reading})
    columns = {each.name: _column(_get(frame, each.name), each) for each in features}
    return ScoringTable(columns, frame.height, {})


def python_rows(data, features, missing_markers=(), **reading):
    frame = read_table(data, **{"missing": missing_markers, **reading})
    columns = {each.name: _get(frame, each.name).to_list() for each in features}
    return [{name: values[i] for name, values in columns.items()} for i in range(frame.height)]
