"""The graphs for stock Joern: its own import, or a copy of Lessmore's graph."""

import shlex
import shutil
from pathlib import Path

from lessmore_benchmark.stock import LANGUAGE
from lessmore_benchmark.stock.installation import (
    build_java_command,
    build_stock_error,
    create_installation_directory,
    fetch_stock_jars,
    start_process,
    translate_engine_errors,
)
from lessmore_engine.cache import directories, entries
from lessmore_engine.jvm import launcher
from lessmore_engine.preparation import prepare_toolchain
from lessmore_engine.projects.workspace import open_workspace
from lessmore_engine.toolchain import artifacts, scala_build

_IMPORT_TIMEOUT_SECONDS = 3600


def prepare_toolchains() -> None:
    """Downloads and builds both toolchains, so that no measurement includes that time."""
    with translate_engine_errors():
        prepare_toolchain([LANGUAGE])
        _prepare_jdk_types()
    fetch_stock_jars()


async def copy_lessmore_graph(project: Path, destination: Path) -> None:
    """Imports the project first, unless its graph is in the cache."""
    with translate_engine_errors():
        async with open_workspace([project]) as workspace:
            graph = await workspace.get_project(None).get_graph(_IMPORT_TIMEOUT_SECONDS)
            graph_with_overlays = await graph.overlays.wait_until_ready(_IMPORT_TIMEOUT_SECONDS)
            shutil.copyfile(graph_with_overlays.path, destination)


async def run_stock_import(source: Path, graph: Path) -> None:
    """Runs `joern-parse` on Java source: the frontend, then the overlays, including data flow.

    It gets a copy of the JDK's types, without which it resolves none of them on this runtime, and
    does not run Delombok, which needs a Java compiler. Both make it faster than it is by default.
    """
    jdk = _prepare_jdk_types()
    arguments = [
        *build_java_command("io.joern.joerncli.JoernParse"),
        *(str(source.resolve()), "--language", "javasrc", "--output", str(graph.resolve())),
        *("--frontend-args", "--jdk-path", str(jdk.path), "--delombok-mode", "no-delombok"),
    ]
    with create_installation_directory() as directory:
        frontend = directory / "javasrc2cpg"
        # Its first argument is a heap size, for the launcher script that this script replaces.
        frontend_command = shlex.join(build_java_command("io.joern.javasrc2cpg.Main"))
        frontend.write_text(f'#!/bin/sh\nshift\nexec {frontend_command} "$@"\n')
        frontend.chmod(0o700)
        async with start_process(arguments, directory) as process:
            if await process.wait():
                raise build_stock_error(f"Stock Joern could not import {source}", directory)


def _prepare_jdk_types() -> entries.CacheEntry:
    """Returns a directory with a jar of the JDK's classes, which stock Joern needs to resolve JDK types."""

    def build_jar(directory: Path) -> None:
        source = Path(__file__).with_name("JdkTypes.scala")
        unit = scala_build.CompilationUnit(
            "jdk-types", {source.name: source.read_text("utf-8")}, artifacts.read_pinned_artifacts("joern")
        )
        command = launcher.build_command(
            scala_build.compile_unit(unit).class_path, "lessmore.stock.JdkTypes", launcher.SHORT_LIVED_OPTIONS
        )
        with directories.create_temporary_directory() as work_directory:
            launcher.run_jvm(
                [*command, str(directory / "jdk.jar")], work_directory, "Collecting the JDK's types"
            )

    entry = entries.CacheEntry("jdk", launcher.get_java_version())
    entry.ensure_built(build_jar)
    return entry
