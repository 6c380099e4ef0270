"""The data directory of every JVM: languages, library models, routes and the allowlist for raw CPGQL."""

from pathlib import Path

from lessmore_engine.cache.entries import CacheEntry
from lessmore_ir.frameworks.jvm_data import build_jvm_data, compute_jvm_data_digest

_ALLOWLIST_FILE = Path(__file__).parents[1] / "allowlist.txt"


def prepare_jvm_data() -> CacheEntry:
    """The data is not part of a compilation unit, so editing it recompiles nothing."""
    allowlist = _ALLOWLIST_FILE.read_text(encoding="utf-8")

    def write_files(output_directory: Path) -> None:
        for relative_path, text in (build_jvm_data() | {_ALLOWLIST_FILE.name: allowlist}).items():
            file = output_directory / relative_path
            file.parent.mkdir(exist_ok=True)
            file.write_text(text, encoding="utf-8")

    entry = CacheEntry("data", compute_jvm_data_digest(), allowlist)
    entry.ensure_built(write_files)
    return entry


def format_data_option(data_entry: CacheEntry) -> str:
    return f"-Dlessmore.data={data_entry.path}"
