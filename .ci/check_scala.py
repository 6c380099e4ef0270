"""Checks that all Scala is formatted and compiles without warnings. With --fix, formats it instead."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from lessmore_engine.errors import EngineError
from lessmore_engine.jvm import launcher
from lessmore_engine.toolchain import scala_build
from lessmore_engine.toolchain.artifacts import fetch_artifacts, read_pinned_artifacts
from lessmore_ir.languages import LANGUAGES

REPOSITORY_ROOT = Path(__file__).resolve().parents[1]
SOURCE_DIRECTORY = REPOSITORY_ROOT / "servers" / "lessmore_engine" / "scala"
TEST_DIRECTORY = REPOSITORY_ROOT / "tests" / "unit" / "scala"
SCALA_FILES = sorted([*SOURCE_DIRECTORY.rglob("*.scala"), *TEST_DIRECTORY.rglob("*.scala")])

WARNING_OPTIONS = ["-deprecation", "-feature", "-unchecked", "-Wunused:all", "-Werror"]
STOP_OPTION = "-Ystop-before:erasure"
"""From this phase on, the compiler generates code."""


def run_scalafmt(*options: str) -> None:
    class_path = fetch_artifacts(read_pinned_artifacts("scalafmt"))
    command = launcher.build_command(class_path, "org.scalafmt.cli.Cli", launcher.SHORT_LIVED_OPTIONS)
    arguments = ["--non-interactive", *options, str(SOURCE_DIRECTORY), str(TEST_DIRECTORY)]
    launcher.run_jvm([*command, *arguments], REPOSITORY_ROOT, "scalafmt (see --fix)")


def check_warnings() -> None:
    """Compiles all units together, so that the compiler starts and reads Joern's classes only once."""
    units = [scala_build.get_query_unit(), *map(scala_build.get_importer_unit, LANGUAGES)]
    libraries = [*scala_build.list_libraries(LANGUAGES), *read_pinned_artifacts("munit")]
    class_path = os.pathsep.join(map(str, fetch_artifacts(libraries)))
    generated_sources = {
        name: text
        for unit in units
        for name, text in unit.sources.items()
        if not (SOURCE_DIRECTORY / name).exists()
    }
    with TemporaryDirectory() as directory:
        for name, text in generated_sources.items():
            Path(directory, name).write_text(text, encoding="utf-8")
        options = ["-color:never", *WARNING_OPTIONS, STOP_OPTION, "-classpath", class_path]
        scala_build.run_scalac([*options, *map(str, SCALA_FILES), *generated_sources], Path(directory))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fix", action="store_true", help="format the files, and check nothing")
    should_fix = parser.parse_args().fix
    try:
        if should_fix:
            run_scalafmt()
        else:
            with ThreadPoolExecutor() as executor:
                checks = [executor.submit(run_scalafmt, "--list"), executor.submit(check_warnings)]
            for check in checks:
                check.result()
    except EngineError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
