"""Collects the public names of an installation through MCP and the commands, by group.

To pin a release: `python -m tests.support.public_names > tests/fixtures/compatibility/names/VERSION.json`.
"""

import json
import re
import tempfile
from pathlib import Path

import anyio

from tests.support.commands import call_when_ready, create_stdio_client, run_command
from tests.support.paths import FIXTURES_DIRECTORY, REPOSITORY_ROOT

COMPATIBILITY_FIXTURES = FIXTURES_DIRECTORY / "compatibility"
STORED_V1 = COMPATIBILITY_FIXTURES / "stored-v1"

_SHOP = REPOSITORY_ROOT / "examples" / "shop"
_MINIMAL_PROJECTS = {"c": ("main.c", "int main() { return 0; }"), "python": ("main.py", "def main(): pass")}
_FLOW = {"source": "request", "sink": "sql"}
_SAMPLE_CALLS = {
    "open_project": {"path": str(_SHOP)},
    "find_methods": {"name": "escapeSql"},
    "find_calls": {"name": "execute"},
    "trace_data_flow": _FLOW,
    "find_reachable_by": {"sink": "exec"},
    "run_custom_query": {"query": "cpg.method.name.take(1)"},
    "run_cpgql": {"query": "cpg.method.size"},
    "read_source": {"method": "escapeSql"},
}


def collect_public_names():
    groups = anyio.run(_collect_server_names) | _collect_output_fields()
    for command in ("lessmore", "lessmore-eval", "lessmore-mcp"):
        groups |= _collect_command_names(command)
    return {group: sorted(set(names)) for group, names in sorted(groups.items())}


def _list_field_paths(value, prefix=""):
    """Yields paths such as `rows[].source.name`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{prefix}{key}"
            yield from _list_field_paths(
                item, f"{prefix}{key}[]." if isinstance(item, list) else f"{prefix}{key}."
            )
    elif isinstance(value, list):
        for item in value:
            yield from _list_field_paths(item, prefix)


def _collect_command_names(*command):
    help_text = run_command(*command, "--help").stdout
    subcommands = re.findall(r"^    ([a-z]+)  ", help_text.partition("\n  COMMAND\n")[2], re.M)
    names = [*subcommands]
    for flag, choices in re.findall(r"^  (?:-\w, )?(--[\w-]+)(?: \{(\S+)\})?", help_text, re.M):
        names += [flag, *(f"{flag}={choice}" for choice in choices.split(",") if choice)]
    groups = {f"command {' '.join(command)}": names}
    for subcommand in subcommands:
        groups |= _collect_command_names(*command, subcommand)
    return groups


def _collect_output_fields():
    scan = run_command("lessmore", "scan", _SHOP, "--format", "json").stdout
    query = run_command("lessmore", "query", _SHOP, "methods", "--format", "json").stdout
    with tempfile.TemporaryDirectory() as directory:
        run_command("lessmore-eval", "report", STORED_V1 / "results.jsonl", "--output", directory)
        report_files = [path.name for path in Path(directory).iterdir()]
    trials = run_command(
        "lessmore-eval", "report", STORED_V1 / "results.jsonl", "--format", "csv", "--only", "trials"
    )
    return {
        "output of scan": _list_field_paths(json.loads(scan)),
        "output of query": _list_field_paths(json.loads(query)),
        "output of report": report_files,
        "output of report --only trials": trials.stdout.splitlines()[0].split(","),
    }


def _list_argument_names(schema):
    """An optional argument is listed a second time, so that it cannot become required."""
    for name, argument in schema["properties"].items():
        yield name
        if name not in schema.get("required", ()):
            yield f"{name} (optional)"
        yield from (f"{name}={value}" for value in argument.get("enum", ()))


async def _collect_server_names():
    with tempfile.TemporaryDirectory() as directory:
        async with create_stdio_client(_SHOP, directory, "--timeout=600") as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            prompts = (await client.list_prompts()).prompts
            groups = {
                "tools": list(tools),
                "prompts": [f"{prompt.name}({item.name})" for prompt in prompts for item in prompt.arguments],
                "resources": [resource.uri for resource in (await client.list_resources()).resources],
            }
            groups |= {
                f"arguments of {name}": _list_argument_names(tool.input_schema)
                for name, tool in tools.items()
            }
            groups |= await _collect_result_fields(client, tools["structured_query"])
            groups |= await _collect_presets(client, Path(directory))
    return groups


async def _fetch_content(client, tool, arguments):
    if tool != "open_project":
        arguments = arguments | {"project": str(_SHOP)}
    result = await call_when_ready(client, tool, arguments)
    assert not result.is_error, (tool, arguments, result.content)
    return result.structured_content


async def _collect_result_fields(client, query_tool):
    groups = {
        f"result of {tool}": _list_field_paths(await _fetch_content(client, tool, arguments))
        for tool, arguments in _SAMPLE_CALLS.items()
    }
    properties = query_tool.input_schema["properties"]
    columns = re.search(r"COLUMNS: ([\w, ]+)", query_tool.description)[1].split(", ")
    queries = {name: {"query_type": name} for name in properties["query_type"]["enum"] if name != "data_flow"}
    queries |= {
        f"data_flow {report}": {"query_type": "data_flow", **_FLOW, "report": report}
        for report in properties["report"]["enum"]
    }
    queries["all columns"] = {"query_type": "calls", "output_columns": columns}
    queries["group_by"] = {"query_type": "calls", "group_by": ["name"]}
    for name, query in queries.items():
        content = await _fetch_content(client, "structured_query", query)
        groups[f"rows of {name}"] = _list_field_paths(content["rows"])
    return groups


async def _collect_presets(client, directory):
    """The presets of the example's language are among the result fields of open_project."""
    groups = {}
    for language, (file_name, source) in _MINIMAL_PROJECTS.items():
        (project := directory / language).mkdir()
        (project / file_name).write_text(source)
        content = await _fetch_content(client, "open_project", {"path": str(project), "language": language})
        groups[f"presets of {language}"] = list(content["presets"])
    return groups


if __name__ == "__main__":
    print(json.dumps(collect_public_names(), indent=1))
