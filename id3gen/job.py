"""One request to learn: the user's table and options, checked and ready to count."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from .errors import unknown_name
from .indatabase import DATABASE_OPTIONS, open_table
from .learner.advice import advice
from .learner.columns import usable_columns
from .learner.fit import fit
from .learner.heldout import HeldOut, held_out
from .learner.source import Source
from .model import Model
from .registry import PluginFiles, registry_for
from .scorer import Scorer, scorer_for
from .settings import SETTING_NAMES, Settings
from .tables import READING_OPTIONS
from .tree import Task
from .tree_edits import Spellings, with_spellings

_TYPING_OPTIONS = ("task", "weight", "ignore", "categorical", "numeric")


@dataclass(frozen=True)
class Job:
    source: Source
    settings: Settings
    scorer: Scorer
    missing_markers: tuple[str, ...]
    spellings: Spellings
    remarks: tuple[str, ...]
    #: The options to record in tree.json.
    recorded: dict[str, object]
    #: The SQL dialect of the database that holds the rows, if one does.
    dialect: str | None

    def learn(self, trace: Callable[[str], object] | None = None) -> Model:
        tree = with_spellings(fit(self.source, self.settings, self.scorer, trace), self.spellings)
        training = replace(tree.training, options=self.recorded)
        tree = replace(tree, training=training, missing_markers=self.missing_markers)
        return Model(tree, (*self.remarks, *advice(tree, self.source.overview, self.settings)))

    def held_out(self, folds: int | None = None) -> HeldOut:
        return held_out(self.source, self.settings, self.scorer, folds)


@contextmanager
def prepare(
    data: object, target: str, *, plugins: PluginFiles = (), **options: Any
) -> Iterator[Job]:
    """Check the options, then open the table. An option that is None keeps its default."""
    known = (*SETTING_NAMES, *_TYPING_OPTIONS, *READING_OPTIONS, *DATABASE_OPTIONS)
    for name in options:
        if name not in known:
            raise unknown_name("option", name, (*known, "plugins", "trace"))
    options = {name: value for name, value in options.items() if value is not None}
    recorded = {
        name: _plain(options[name])
        for name in (*SETTING_NAMES, *_TYPING_OPTIONS)
        if name in options and name not in ("algorithm", "criterion")
    }
    settings = Settings(**{name: options.pop(name) for name in SETTING_NAMES if name in options})
    registry = registry_for(plugins)
    recorded = {name: value for name, value in recorded.items() if value != []}
    options["all_categorical"] = settings.preset.all_categorical
    with open_table(data, target, registry=registry, **options) as table:
        source, left_out = usable_columns(table.source, table.declared)
        task: Task = "classification" if source.overview.target.categorical else "regression"
        scorer = scorer_for(settings.criterion or settings.preset.criteria[task], task, registry)
        remarks = (*table.remarks, *left_out)
        markers, spellings = table.missing_markers, table.spellings
        yield Job(source, settings, scorer, markers, spellings, remarks, recorded, table.dialect)


def _plain(value: Any) -> object:
    """Put an option's value in JSON's terms."""
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return {
            ":".join(map(str, key)) if isinstance(key, tuple) else str(key): _plain(inner)
            for key, inner in value.items()
        }
    if isinstance(value, Iterable):
        return sorted(map(str, value))
    return value.item() if hasattr(value, "item") else value
