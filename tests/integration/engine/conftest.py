import os
import shutil

import pytest

from lessmore_engine.preparation import prepare_toolchain
from lessmore_engine.progress import ignore_progress
from lessmore_engine.toolchain.programs import prepare_importer_program, prepare_query_program
from lessmore_engine.toolchain.scala_build import compile_unit, get_importer_unit, get_query_unit
from lessmore_ir.home import get_home_directory
from tests.engine_support import LONG_NAME, build_java_class, write_files


@pytest.fixture(scope="session")
def toolchain_entries():
    """The cache entries that are needed to import and query Java."""
    prepare_toolchain(["java"])
    importer = prepare_importer_program(compile_unit(get_importer_unit("java")), "java", ignore_progress)
    query_program = prepare_query_program(compile_unit(get_query_unit()), None, ignore_progress)
    return list({entry.path: entry for entry in [*query_program.entries, *importer.entries]}.values())


@pytest.fixture
def isolated_home(toolchain_entries, tmp_path, monkeypatch):
    """A copy of the toolchain in a cache that a test may corrupt. The jars are links: never write to them."""
    home = tmp_path / "José M"
    shutil.copytree(get_home_directory() / "jars", home / "jars", copy_function=os.symlink)
    for entry in toolchain_entries:
        shutil.copytree(entry.path, home / "entries" / entry.path.name)
    monkeypatch.setenv("LESSMORE_HOME", str(home))
    return home


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path / "project", {"A.java": build_java_class("A", LONG_NAME, "first")})
