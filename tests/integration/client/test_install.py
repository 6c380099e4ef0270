import json
import os
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from lessmore_client.cli import main
from lessmore_client.connection.session import Connection
from lessmore_client.installation import jsonc
from lessmore_client.installation.hosts import HOSTS
from lessmore_ir.home import get_home_directory
from lessmore_mcp.cli import build_parser as build_server_parser

SETTINGS = """\
// Café's servers
{
    "inputs": [{"id": "key", "password": true}],
    "servers": {
        "other": {"url": "https://example.org/mcp"}, // shared with the team
    },
}
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LESSMORE_HOME", str(get_home_directory()))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "UV"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def install(home, shop, monkeypatch):
    """Installs into `home / mcp.json`, and skips the toolchain setup."""

    def run_install(*options, setup_status=0):
        monkeypatch.setattr(
            subprocess, "run", lambda command, env: subprocess.CompletedProcess(command, setup_status)
        )
        return main(["install", "vscode", str(shop), "--config", str(home / "mcp.json"), *options])

    return run_install


@pytest.mark.anyio
async def test_a_host_starts_the_entry_from_another_directory_with_an_empty_environment(
    home, shop, monkeypatch
):
    monkeypatch.chdir(shop.parent)
    assert main(["install", "cursor", shop.name]) == 0
    entry = json.loads((home / ".cursor" / "mcp.json").read_text())["mcpServers"]["lessmore"]
    (home / "lessmore_mcp.py").write_text("raise SystemExit('A module of the working directory ran.')")
    parameters = StdioServerParameters(
        command=entry["command"], args=entry["args"], env=entry["env"] | {"PATH": ""}, cwd=home
    )
    async with Client(parameters) as client:
        await Connection(client).open_project(shop)
        listing = await Connection(client).call_tool(
            "structured_query", {"query_type": "classes", "name": "Sql"}
        )
    assert [row["file"] for row in listing["rows"]] == ["src/shop/Sql.java"]


@pytest.mark.parametrize(
    ("host", "system", "file"),
    [
        ("claude-desktop", "darwin", "Library/Application Support/Claude/claude_desktop_config.json"),
        ("claude-desktop", "win32", "AppData/Roaming/Claude/claude_desktop_config.json"),
        ("claude-desktop", "linux", ".config/Claude/claude_desktop_config.json"),
        ("claude-code", "win32", ".claude.json"),
        ("vscode", "darwin", "Library/Application Support/Code/User/mcp.json"),
    ],
)
def test_the_config_path_depends_on_the_platform(host, system, file, home, monkeypatch):
    monkeypatch.setattr("sys.platform", system)
    assert HOSTS[host].get_config_path() == home / file


def test_a_packaged_claude_desktop_uses_its_package_directory(home):
    packaged = home / "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude"
    packaged.mkdir(parents=True)
    assert HOSTS["claude-desktop"].get_config_path().parent == packaged


@pytest.mark.parametrize(
    ("input_encoding", "output_encoding"),
    [("utf-8", "utf-8"), ("utf-8-sig", "utf-8"), ("utf-16", "utf-8"), ("cp1252", "cp1252")],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_rest_of_the_file_is_preserved(install, home, shop, input_encoding, output_encoding, newline):
    file = home / "mcp.json"
    file.write_text(SETTINGS, encoding=input_encoding, newline=newline)
    assert install() == 0
    text, original_lines = file.read_bytes().decode(output_encoding), SETTINGS.split("\n")
    lines = text.split(newline)
    assert lines[:5] + lines[-3:] == original_lines
    assert jsonc.parse_text(text)["servers"]["lessmore"]["args"][-1] == str(shop)


def test_reinstalling_keeps_options_and_user_additions(install, home):
    file = home / "mcp.json"
    install("--no-raw")
    file.write_text(file.read_text().replace('"env": {', '"disabled": true, "env": { "MINE": "1", // mine'))
    install()
    entry = jsonc.parse_text(text := file.read_text())["servers"]["lessmore"]
    assert entry["disabled"] and entry["env"]["MINE"] == "1" and "// mine" in text
    assert "--no-raw" in entry["args"]


def write_entry(home, **entry):
    (home / "mcp.json").write_text(json.dumps({"servers": {"lessmore": entry}}))


def read_entry(home):
    return json.loads((home / "mcp.json").read_text())["servers"]["lessmore"]


@pytest.mark.parametrize(
    "launcher",
    [
        ["python", "-P", "-m", "lessmore_mcp"],
        ["/opt/bin/lessmore-mcp"],
        ["uvx", "--from", "x", "lessmore-mcp"],
    ],
)
def test_reinstalling_replaces_only_the_directories(install, home, shop, launcher):
    options = [
        "--no-raw",
        "--timeout",
        "300",
        "--trace=${userHome}/calls.jsonl",
        "--conf",
        "/etc/trusted.toml",
    ]
    write_entry(home, command=launcher[0], args=[*launcher[1:], "/old", *options[:1], "/other", *options[1:]])

    assert install() == 0

    assert read_entry(home)["args"] == ["-P", "-m", "lessmore_mcp", *options, str(shop)]


def test_reinstalling_keeps_every_option_of_the_server(install, home, shop):
    options = [
        argument
        for action in build_server_parser()._actions
        if action.option_strings
        for argument in [action.option_strings[-1], *([] if action.nargs == 0 else ["value"])]
    ]
    for option_arguments in (options, [argument for argument in options if argument != "--no-raw"]):
        write_entry(home, command="lessmore-mcp", args=[*option_arguments, "/old"])

        assert install() == 0

        assert read_entry(home)["args"][3:] == [*option_arguments, str(shop)]


def test_an_option_is_changed_or_removed_on_request(install, home, shop, capsys):
    install("--no-raw", "--trace", str(home / "first.jsonl"))
    install("--no-raw", "--trace", str(home / "second.jsonl"))
    assert read_entry(home)["args"][3:] == ["--no-raw", "--trace", str(home / "second.jsonl"), str(shop)]
    assert "first.jsonl" in capsys.readouterr().out

    install("--raw", "--no-trace")
    assert read_entry(home)["args"][3:] == [str(shop)]


def test_reinstalling_keeps_variables_and_reports_an_overwritten_one(install, home, monkeypatch, capsys):
    write_entry(home, command="lessmore-mcp", env={"LESSMORE_HEAP_MB": "900", "LESSMORE_CACHE_MB": "50"})
    monkeypatch.delenv("LESSMORE_HEAP_MB", raising=False)
    monkeypatch.setenv("LESSMORE_CACHE_MB", "70")

    assert install() == 0

    environment = read_entry(home)["env"]
    assert (environment["LESSMORE_HEAP_MB"], environment["LESSMORE_CACHE_MB"]) == ("900", "70")
    assert 'Changed LESSMORE_CACHE_MB from "50" to "70".' in capsys.readouterr().out


@pytest.mark.skipif(os.name == "nt", reason="needs links and permission bits")
def test_a_linked_private_file_stays_linked_and_private(install, home):
    (target := home / "dotfile").touch(0o640)
    (home / "mcp.json").symlink_to(target)
    assert install() == 0
    assert "lessmore" in target.read_text() and target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("text", "setup_status", "message"),
    [
        ('{"servers": {\n"a": }}', 0, "line 2"),
        ('{"servers": {"lessmore": {"url": "https://example.org"}}}', 0, "another --name"),
        (
            '{"servers": {"lessmore": {"command": "docker", "args": ["run", "lessmore"]}}}',
            0,
            "another --name",
        ),
        ('{"servers": {"lessmore": {"command": "lessmore-mcp", "args": "--no-raw"}}}', 0, "another --name"),
        ('{"servers": []}', 0, "servers is not an object"),
        ("{}", 2, "could not be prepared"),
    ],
)
def test_a_failure_changes_nothing(install, home, capsys, text, setup_status, message):
    (file := home / "mcp.json").write_text(text)
    assert install(setup_status=setup_status) == 2
    assert message in capsys.readouterr().err and file.read_text() == text


def test_print_writes_no_file_and_shows_no_secret(install, home, capsys, monkeypatch):
    monkeypatch.setenv("LESSMORE_TOKEN", "secret")
    monkeypatch.setenv("LESSMORE_MAVEN_MIRROR", "https://me:secret@example.org")
    assert install("--print") == 0
    entry = json.loads(capsys.readouterr().out)["servers"]["lessmore"]
    assert Path(entry["command"]).is_absolute() and "secret" not in str(entry["env"])
    assert not list(home.iterdir())


@pytest.mark.parametrize(("name", "message"), [("absent", "not a directory"), ("${HOME}", "as a variable")])
def test_an_unusable_directory_is_rejected(home, capsys, name, message):
    (home / "${HOME}").mkdir()
    assert main(["install", "cursor", str(home / name)]) == 2
    assert message in capsys.readouterr().err
