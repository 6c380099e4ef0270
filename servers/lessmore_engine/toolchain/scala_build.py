"""Compiles the Scala sources. Each compilation unit is cached under a hash of its sources and libraries."""

import functools
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lessmore_engine.cache import directories
from lessmore_engine.cache.entries import CacheEntry
from lessmore_engine.jvm import launcher
from lessmore_engine.progress import Progress, ProgressCallback, ignore_progress, scale_progress
from lessmore_engine.toolchain.artifacts import Artifact, fetch_artifacts, read_pinned_artifacts
from lessmore_ir.languages import DEFAULT_LANGUAGE, LANGUAGES
from lessmore_ir.planner.scala import generate_steps_source
from lessmore_ir.planner.warm_up import build_warm_up_plans

_SCALA_DIRECTORY = Path(__file__).parents[1] / "scala"
_JAR_FILE_NAME = "unit.jar"


class CompilationUnit(NamedTuple):
    name: str
    sources: Mapping[str, str]
    libraries: Sequence[Artifact]

    @property
    def cache_inputs(self) -> list[str]:
        return [*self.sources, *self.sources.values(), *(library.sha256 for library in self.libraries)]

    def get_cache_entry(self) -> CacheEntry:
        return CacheEntry(self.name, *self.cache_inputs)


class CompiledUnit(NamedTuple):
    entry: CacheEntry
    class_path: Sequence[Path]


@functools.cache
def get_query_unit() -> CompilationUnit:
    plans = json.dumps(json.dumps(build_warm_up_plans()))
    generated_sources = {
        "Steps.scala": generate_steps_source(),
        "WarmUpPlans.scala": f"package lessmore.server\n\nprivate val warmUpPlans = {plans}\n",
    }
    sources = _read_sources("shared", "semantics", "dataflow", "query", "raw", "server")
    return CompilationUnit("query", sources | generated_sources, read_pinned_artifacts("joern", "compiler"))


@functools.cache
def get_importer_unit(language: str | None) -> CompilationUnit:
    """Every importer unit can import a prebuilt graph, for which `language` is None."""
    frontend = LANGUAGES[language or DEFAULT_LANGUAGE].frontend
    sources = (
        _read_sources("shared") | _read_sources("frontend/common") | _read_sources(f"frontend/{frontend}")
    )
    return CompilationUnit(f"importer-{frontend}", sources, read_pinned_artifacts("joern", frontend))


def list_libraries(languages: Iterable[str]) -> list[Artifact]:
    """The jars that are needed to import and query `languages`."""
    units = [get_query_unit(), *map(get_importer_unit, languages)]
    return list(dict.fromkeys(library for unit in units for library in unit.libraries))


def compile_unit(unit: CompilationUnit, on_progress: ProgressCallback = ignore_progress) -> CompiledUnit:
    library_paths = fetch_artifacts(unit.libraries, scale_progress(0, 0.29, on_progress))

    def build_jar(output_directory: Path) -> None:
        on_progress(Progress(0.3, f"Compiling the {unit.name} code (once)"))
        with directories.create_temporary_directory() as source_directory:
            files = [source_directory / name for name in unit.sources]
            for file, text in zip(files, unit.sources.values(), strict=True):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text, encoding="utf-8")
            class_path = os.pathsep.join(map(str, library_paths))
            options = ["-color:never", "-classpath", class_path, "-d", str(output_directory / _JAR_FILE_NAME)]
            run_scalac([*options, *map(str, files)], source_directory)

    entry = unit.get_cache_entry()
    entry.ensure_built(build_jar)
    return CompiledUnit(entry, [entry.path / _JAR_FILE_NAME, *library_paths])


def run_scalac(arguments: Sequence[str], working_directory: Path) -> None:
    class_path = fetch_artifacts(read_pinned_artifacts("compiler", "joern"))
    command = launcher.build_command(
        class_path, "dotty.tools.dotc.Main", [*launcher.SHORT_LIVED_OPTIONS, "-Xmx1g"]
    )
    launcher.run_jvm([*command, *arguments], working_directory, "Compiling Scala")


def _read_sources(*directory_names: str) -> dict[str, str]:
    files = sorted(file for name in directory_names for file in (_SCALA_DIRECTORY / name).rglob("*.scala"))
    return {file.relative_to(_SCALA_DIRECTORY).as_posix(): file.read_text(encoding="utf-8") for file in files}
