"""The commands that start the query JVM and the importers, with AOT caches that shorten their start."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lessmore_engine.cache import directories
from lessmore_engine.cache.entries import CacheEntry
from lessmore_engine.errors import EngineError
from lessmore_engine.jvm import launcher, prelaunch
from lessmore_engine.progress import Progress, ProgressCallback
from lessmore_engine.toolchain.jvm_data import format_data_option, prepare_jvm_data
from lessmore_engine.toolchain.scala_build import CompiledUnit
from lessmore_ir.languages import LANGUAGES

_SAMPLES_DIRECTORY = Path(__file__).resolve().parent / "samples"
_AOT_CACHE_FILE_NAME = "classes.aot"
_HEAP_OPTIONS = ("-XX:+UseParallelGC", "-XX:+UseCompactObjectHeaders")
_IMPORTER_OPTIONS = (
    *_HEAP_OPTIONS,
    "-XX:GCTimeRatio=4",
    launcher.QUICK_JIT_OPTION,
    "-XX:CompileThresholdScaling=0.3",
)
_QUERY_OPTIONS = (
    # A small heap that grows on demand.
    *(*_HEAP_OPTIONS, "-XX:GCTimeRatio=9", "-Xms48m", "-XX:MaxNewSize=192m"),
    # Returns the native memory that the JIT compilers have freed.
    "-XX:TrimNativeHeapInterval=1000",
    # Without safepoints in counted loops, a tight loop would keep the JVM from halting.
    *("-XX:+UseCountedLoopSafepoints", "-XX:LoopStripMiningIter=1000"),
)


class Program(NamedTuple):
    command: Sequence[str]
    entries: Sequence[CacheEntry]
    """The cache entries that `command` reads. Holding them prevents their eviction."""


def find_sample_project(language: str) -> Path | None:
    """The project for the training run of `language`'s importer. Without one, it has no AOT cache."""
    directory = _SAMPLES_DIRECTORY / LANGUAGES[language].frontend
    return directory if directory.is_dir() else None


def prepare_query_program(unit: CompiledUnit, graph_path: Path, on_progress: ProgressCallback) -> Program:
    """If there is no AOT cache yet, a training run on `graph_path` creates it. Any graph will do."""
    training_run = ["lessmore.server.Training", str(graph_path)]
    return _prepare_program(unit, "lessmore.server.Main", _QUERY_OPTIONS, training_run, on_progress)


def prepare_importer_program(
    unit: CompiledUnit, language: str | None, on_progress: ProgressCallback
) -> Program:
    """If `language` is None, the program imports a prebuilt graph."""
    main_class = "lessmore.frontend." + (
        f"{LANGUAGES[language].frontend}.Main" if language else "common.Prebuilt"
    )
    sample = find_sample_project(language) if language else None
    training_run = [main_class, str(sample), "cpg.bin"] if sample else []
    return _prepare_program(unit, main_class, _IMPORTER_OPTIONS, training_run, on_progress)


def _prepare_program(
    unit: CompiledUnit,
    main_class: str,
    options: Sequence[str],
    training_run: Sequence[str],
    on_progress: ProgressCallback,
) -> Program:
    """`training_run` is the main class and the arguments of a run that loads the classes to cache."""
    data_entry = prepare_jvm_data()
    entries, all_options = [unit.entry, data_entry], [*options, format_data_option(data_entry)]

    def build_aot_cache(output_directory: Path) -> None:
        on_progress(Progress(0, "Preparing quick starts (once)"))
        prelaunch.discard_process()
        try:
            _run_training(unit, all_options, training_run, output_directory / _AOT_CACHE_FILE_NAME)
        except EngineError as error:
            logging.getLogger(__name__).warning("Starts will be slower. %s", error)

    if training_run:
        # Java ignores an AOT cache if a jar's modification time has changed.
        jar_times = [str(int(jar.stat().st_mtime)) for jar in unit.class_path]
        aot_entry = CacheEntry("archive", unit.entry.key, launcher.get_java_version(), *options, *jar_times)
        aot_entry.ensure_built(build_aot_cache)
        entries.append(aot_entry)
        all_options += [f"-XX:AOTCache={file}" for file in aot_entry.path.glob(_AOT_CACHE_FILE_NAME)]
    return Program(launcher.build_command(unit.class_path, main_class, all_options), entries)


def _run_training(
    unit: CompiledUnit, options: Sequence[str], training_run: Sequence[str], output_file: Path
) -> None:
    """Records, then creates. Java's one-step form starts a second JVM, which could outlive this process."""
    main_class, *arguments = training_run
    with directories.create_temporary_directory() as working_directory:
        for mode in (["-XX:AOTMode=record"], ["-XX:AOTMode=create", f"-XX:AOTCache={_AOT_CACHE_FILE_NAME}"]):
            training_options = [*options, launcher.QUICK_JIT_OPTION, *mode, "-XX:AOTConfiguration=recording"]
            command = launcher.build_command(unit.class_path, main_class, training_options)
            launcher.run_jvm([*command, *arguments], working_directory, "Creating the AOT cache")
        (working_directory / _AOT_CACHE_FILE_NAME).rename(output_file)
