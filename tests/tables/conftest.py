import pytest

from id3gen.tables import python_rows, training_table


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def encoded():
    """Everything that the learner sees of a table."""

    def summary(data, target="y", **options):
        table = training_table(data, target, **options)
        return [
            (column.feature, [None if v != v else v for v in column.values.tolist()])
            for column in (*table.columns, table.target)
        ]

    return summary


@pytest.fixture
def column(save):
    """Learn from a file with the cells as column x, and give the feature and its scored values."""

    def read(*cells, separator=",", **options):
        lines = [f'"{cell}"{separator}{"ab"[row % 2]}' for row, cell in enumerate(cells)]
        path = save("\n".join([f"x{separator}y", *lines]))
        feature = training_table(path, "y", **options).columns[0].feature
        reading = {k: v for k, v in options.items() if k not in ("categorical", "numeric")}
        return feature, [row["x"] for row in python_rows(path, [feature], **reading)]

    return read
