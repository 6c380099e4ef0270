"""Runs the munit suites beneath this directory, with one pytest item for each `test("name")`.

A suite is the class `NameSuite` in `NameSuite.scala`. It can use the query unit and the Java importer.
"""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from lessmore_engine.jvm import launcher
from lessmore_engine.toolchain import scala_build
from lessmore_engine.toolchain.artifacts import fetch_artifacts, read_pinned_artifacts
from lessmore_engine.toolchain.jvm_data import format_data_option, prepare_jvm_data
from tests.support.flow_cases import CASES_DIRECTORY
from tests.support.flow_projects import copy_jsoup, write_generated_programs, write_tightly_coupled_project

SOURCE_FILES = sorted(Path(__file__).parent.rglob("*.scala"))


def list_tests(suite_file):
    """The (class name, test name) of each test in `suite_file`."""
    source_text = suite_file.read_text(encoding="utf-8")
    package = re.search(r"^package (\S+)", source_text, re.MULTILINE)[1]
    test_names = re.findall(r'^ +test\("([^"\\]+)"\)', source_text, re.MULTILINE)
    return [(f"{package}.{suite_file.stem}", test_name) for test_name in test_names]


TESTS = [test for file in SOURCE_FILES if file.stem.endswith("Suite") for test in list_tests(file)]


def write_java_projects(directory):
    """The projects that a suite can pass to `importJavaProject`."""
    shutil.copytree(CASES_DIRECTORY / "java", directory / "cases")
    write_generated_programs(directory / "generated", range(30))
    write_tightly_coupled_project(directory / "tightly_coupled")
    copy_jsoup(directory / "jsoup")


@pytest.fixture(scope="module")
def failures_by_test(tmp_path_factory):
    """Runs all suites once. Maps each test that ran to its stack trace, or to None if it passed."""
    directory = tmp_path_factory.mktemp("scala_suites")
    units = [scala_build.get_query_unit(), scala_build.get_importer_unit("java")]
    class_path = [path for unit in units for path in scala_build.compile_unit(unit).class_path]
    class_path = [*dict.fromkeys(class_path), *fetch_artifacts(read_pinned_artifacts("munit"))]
    options = ["-color:never", "-classpath", os.pathsep.join(map(str, class_path)), "-d", "suites.jar"]
    scala_build.run_scalac([*options, *map(str, SOURCE_FILES)], directory)

    write_java_projects(directory)
    jvm_options = [*launcher.SHORT_LIVED_OPTIONS, format_data_option(prepare_jvm_data())]
    command = launcher.build_command(
        [directory / "suites.jar", *class_path], "lessmore.testing.Runner", jvm_options
    )
    class_names = dict.fromkeys(class_name for class_name, _ in TESTS)
    launcher.run_jvm([*command, "results.json", *class_names], directory, "Running the Scala suites")
    results = json.loads((directory / "results.json").read_text(encoding="utf-8"))
    return {(class_name, test_name): failure for class_name, test_name, failure in results}


@pytest.mark.parametrize("test", TESTS, ids=lambda test: f"{test[0].rpartition('.')[2]}: {test[1]}")
def test_scala(failures_by_test, test):
    if failure := failures_by_test[test]:
        pytest.fail(failure, pytrace=False)


def test_every_scala_test_has_an_item(failures_by_test):
    assert TESTS
    assert {test: failure for test, failure in failures_by_test.items() if test not in TESTS} == {}
