import json

import pytest

from id3gen import Id3genError
from id3gen.registry import registry_for

HOOK = "@id3gen.hookimpl\ndef id3gen_criteria():\n    "


def offering(name):
    return f"{HOOK}return [id3gen.Criterion({name!r}, len)]\n"


def install(folder, name, source):
    (folder / f"{name}.py").write_text("import id3gen\n" + source)
    metadata = folder / f"{name}-1.2.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.2\n")
    (metadata / "entry_points.txt").write_text(f"[id3gen]\n{name} = {name}\n")


def test_a_file_adds_to_the_built_ins_only_where_it_is_given(plugin_file):
    registry = registry_for([plugin_file(offering("mine"))])
    assert registry.criterion("mine").score is len
    assert registry.criterion("gini").name == "gini"
    with pytest.raises(Id3genError, match="No criterion named 'mine'"):
        registry_for().criterion("mine")


def test_a_file_runs_once_until_it_changes(plugin_file):
    path = plugin_file(offering("one"))
    assert registry_for([path]) is registry_for(str(path))
    assert registry_for([path, path]).criterion("one").name == "one"
    plugin_file(offering("two"))
    assert registry_for([path]).criterion("two").name == "two"


def test_a_file_may_have_a_modules_name_dataclasses_and_a_generator_hook(plugin_file):
    path = plugin_file(
        "import dataclasses\n@dataclasses.dataclass\nclass Score:\n    q: 'float' = 2\n"
        f"    def __call__(self, splits): ...\n{HOOK}yield id3gen.Criterion('mine', Score())",
        "json.py",
    )
    assert registry_for([path]).criterion("mine").score.q == 2
    assert __import__("json") is json


FAULTS = {
    "import": ("import no_such_module", r"No module named 'no_such_module'.*line 2.*Install"),
    "syntax": ("def broken(:", r"SyntaxError.*line 2"),
    "exit": ("raise SystemExit(3)", "SystemExit: 3"),
    "misspelt": (offering("x").replace("criteria", "criterion"), "Did you mean 'id3gen_criteria'"),
    "unmarked": ("def id3gen_criteria(): return []", "Put @id3gen.hookimpl above it"),
    "argument": (offering("x").replace("()", "(extra)"), "Hooks take no arguments"),
    "raising": (f"{HOOK}return 1 / 0", r"id3gen_criteria: ZeroDivisionError.*line 4"),
    "no_list": (f"{HOOK}return id3gen.Criterion('x', len)", "Return a list of Criterion"),
    "no_return": (f"{HOOK}pass", "Return a list of Criterion"),
    "bare": (f"{HOOK}return [len]", "Return a list of Criterion"),
    "swapped": (f"{HOOK}return [id3gen.Criterion(len, 'x')]", "a name and then a function"),
}


@pytest.mark.parametrize(
    ("source", "message"),
    [*FAULTS.values(), ("", "has no hooks"), (offering("gini"), "id3gen-criteria.*Rename")],
    ids=[*FAULTS, "empty", "taken"],
)
def test_a_fault_in_a_file_names_the_file_and_the_remedy(plugin_file, source, message):
    path = plugin_file(source)
    for _ in range(2):  # Caching must not swallow the error.
        with pytest.raises(Id3genError, match=message) as caught:
            registry_for([path]).criterion("information_gain")
        assert str(path) in str(caught.value)
        assert "\n" not in str(caught.value)


def test_two_files_with_one_name_are_both_named(plugin_file):
    files = [plugin_file(offering("twin"), name) for name in ("a.py", "b.py")]
    with pytest.raises(Id3genError, match=r"'twin' is registered by .*a\.py and by .*b\.py"):
        registry_for(files).criterion("twin")


def test_an_installed_plugin_may_also_be_named_as_a_file(site, python):
    install(site, "draft", offering("mine"))
    done = python("-m", "id3gen", "plugins", "--plugin", site / "draft.py")
    assert (done.returncode, done.stderr, done.stdout.count(" mine ")) == (0, "", 1)


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(Id3genError, match=r"Cannot read the plugin .*gone\.py"):
        registry_for([tmp_path / "gone.py"])


def test_broken_installed_plugins_are_reported_once_and_stop_nothing_else(site, python):
    for name, (source, _) in FAULTS.items():
        install(site, f"bad_{name}", source)
    install(site, "good", offering("fine"))
    install(site, "rival", offering("gini"))
    done = python(
        "-c",
        """
from id3gen import Id3genError
from id3gen.registry import registry_for
for name in ("fine", "hellinger", "gini", "x"):
    try:
        print(registry_for().entry("criterion", name).plugin.origin)
    except Id3genError as error:
        print(error)
""",
    )
    fine, built_in, contested, lost = done.stdout.splitlines()
    assert fine == "good 1.2"
    assert built_in.startswith("id3gen ")
    assert "rival 1.2" in contested and "id3gen-criteria" in contested
    assert "No criterion named 'x'" in lost and "bad_misspelt" in lost
    assert len(done.stderr.splitlines()) == len(FAULTS) + 1
    for name in FAULTS:
        assert f"warning: Plugin 'bad_{name}' (from bad_{name} 1.2)" in done.stderr


def test_nothing_is_loaded_from_the_working_folder(tmp_path, python):
    install(tmp_path, "local", offering("uninvited"))
    (tmp_path / "plugins.py").write_text("raise SystemExit(9)")
    done = python("-m", "id3gen", "plugins")
    assert (done.returncode, done.stderr) == (0, "")
    assert "gini" in done.stdout and "uninvited" not in done.stdout


def test_finding_targets_and_dialects_loads_nothing_heavy(python):
    done = python(
        "-c",
        "import sys; from id3gen.registry import registry_for as r; r().targets(); r().dialects();"
        "print(sorted({'numpy', 'numba', 'polars'} & set(sys.modules)))",
    )
    assert done.stdout == "[]\n"
