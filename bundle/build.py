"""Packs the Claude Desktop bundle: `python3 bundle/build.py` writes dist/lessmore.mcpb."""

import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def build_bundle(output_path: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    sources = sorted(file for package in packages for file in (ROOT / package).rglob("*"))
    output_path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(output_path, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.write(ROOT / "bundle" / "manifest.json", "manifest.json")
        for file in (ROOT / "pyproject.toml", ROOT / "README.md", *sources):
            if file.is_file() and "__pycache__" not in file.parts:
                bundle.write(file, file.relative_to(ROOT))


if __name__ == "__main__":
    build_bundle(bundle_path := ROOT / "dist" / "lessmore.mcpb")
    print(bundle_path)
