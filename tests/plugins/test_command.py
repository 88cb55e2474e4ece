"""`id3gen plugins`, the packages that it writes, and the example package."""

import re
import shutil
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from id3gen.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "id3gen-measurement-cost"


def plugins(*arguments):
    return CliRunner().invoke(main, ["plugins", *map(str, arguments)])


@pytest.fixture
def install(python, site):
    def build_and_unpack(package):
        build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
        done = python("-c", build, cwd=package)
        assert done.returncode == 0, done.stderr
        (wheel,) = package.glob("dist/*.whl")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(site)

    return build_and_unpack


def test_the_listing_gives_each_origin(plugin_file):
    path = plugin_file(
        """
        def mine(splits):
            "My own measure."

        @id3gen.hookimpl
        def id3gen_criteria():
            return [id3gen.Criterion("mine", mine)]
        """
    )
    result = plugins("--plugin", path)
    assert result.exit_code == 0
    criteria, targets, dialects = result.stdout.split("\n\n")
    assert re.search(rf"mine +{re.escape(str(path))} +My own measure", criteria)
    for section, name in ((criteria, "gini"), (targets, "jsonlogic"), (dialects, "sqlite")):
        assert re.search(rf"\n  {name} +id3gen \d", section)


@pytest.mark.parametrize("kind", ["criterion", "target", "dialect"])
def test_a_new_package_installs_and_passes_its_tests(kind, tmp_path, python, install):
    package = tmp_path / "package"
    assert plugins("new", "my-first", "--kind", kind, "--out", package).exit_code == 0
    install(package)
    assert re.search(r"my-first +id3gen-my-first 0\.1\.0", python("-m", "id3gen", "plugins").stdout)
    # Without the source, the tests show that the wheel holds all that is needed.
    shutil.rmtree(package / "src")
    done = python("-m", "pytest", "-q", cwd=package)
    assert done.returncode == 0, done.stdout


def test_a_new_package_passes_its_tests_before_it_is_installed(tmp_path, monkeypatch, python):
    monkeypatch.chdir(tmp_path)
    assert plugins("new", "id3gen-early").exit_code == 0
    done = python("-m", "pytest", "-q", cwd=tmp_path / "id3gen-early")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("../up", "cannot be named"),
        ('a"b', "cannot be named"),
        ("gini", "already a criterion"),
        ("templates", "id3gen_templates is already installed"),
        ("kept", "already exists"),
    ],
)
def test_a_bad_name_writes_nothing(name, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept" / "README.md").write_text("mine")
    result = plugins("new", name)
    assert result.exit_code == 2 and message in result.stderr
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["mine"]


def test_the_example_package_installs_and_passes_its_tests(tmp_path, python, install):
    package = shutil.copytree(EXAMPLE, tmp_path / "package")
    install(package)
    done = python("-m", "pytest", "-q", "tests", cwd=package)
    assert done.returncode == 0, done.stdout
