"""Downloads and builds in advance everything that a first use would."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from lessmore_engine.cache.graphs import StoredGraph
from lessmore_engine.progress import Progress, ProgressCallback, ignore_progress, scale_progress
from lessmore_engine.projects.importer import Importer
from lessmore_engine.sources.location import ProjectLocation
from lessmore_engine.sources.snapshot import take_snapshot
from lessmore_engine.toolchain.artifacts import fetch_artifacts
from lessmore_engine.toolchain.programs import (
    find_sample_project,
    prepare_importer_program,
    prepare_query_program,
)
from lessmore_engine.toolchain.scala_build import (
    compile_unit,
    get_importer_unit,
    get_query_unit,
    list_libraries,
)
from lessmore_ir.languages import LANGUAGES


def prepare_toolchain(
    languages: Sequence[str] = tuple(LANGUAGES), on_progress: ProgressCallback = ignore_progress
) -> None:
    """Afterwards, analysing `languages` needs no network."""
    fetch_artifacts(list_libraries(languages), scale_progress(0, 0.2, on_progress), rehash=True)
    query_unit = compile_unit(get_query_unit(), scale_progress(0.2, 0.5, on_progress))
    for index, language in enumerate(languages):
        start, end = (0.5 + 0.3 * step / len(languages) for step in (index, index + 1))
        importer_unit = compile_unit(get_importer_unit(language), scale_progress(start, end, on_progress))
        prepare_importer_program(importer_unit, language, ignore_progress)
    if sample := next(filter(None, map(find_sample_project, languages)), None):
        on_progress(Progress(0.8, "Importing a sample project"))
        graph = asyncio.run(_import_project(sample))
        prepare_query_program(query_unit, graph.path, scale_progress(0.85, 1, on_progress))
    on_progress(Progress(1, "Ready"))


async def _import_project(root: Path) -> StoredGraph:
    snapshot, _ = take_snapshot(ProjectLocation(root, root))
    with closing(Importer()) as importer:
        return await importer.import_snapshot(snapshot, ignore_progress)
