"""Helpers for the engine's tests: small projects, and servers whose processes can be inspected."""

import time
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import anyio
import psutil

from lessmore_client.connection.session import Connection, connect

LONG_NAME = "a" * 60
BACKTRACKING_FILTER = {"name": "/(.*a){30}b/"}
"""For find_methods, on a project with a method called LONG_NAME: backtracks exponentially."""


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def build_java_class(name, *method_names):
    return f"class {name} {{\n" + "".join(f"  void {method}() {{}}\n" for method in method_names) + "}\n"


async def query_methods(connection, project, **filters):
    await connection.open_project(project)
    return await connection.fetch_all_rows("find_methods", {"project": str(project), **filters})


async def get_method_names(connection, project):
    return sorted(row["name"] for row in (await query_methods(connection, project))["rows"])


async def wait_until(condition, timeout_seconds=120):
    with anyio.fail_after(timeout_seconds):
        while not (result := condition()):
            await anyio.sleep(0.02)
    return result


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@dataclass
class MonitoredServer:
    connection: Connection
    process: psutil.Process

    def find_jvms(self, main_class=""):
        jvms = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if (
                    child.name().startswith("java")
                    and main_class in " ".join(child.cmdline())
                    and not has_exited(child)
                ):
                    jvms.append(child)
        return jvms

    async def wait_for_busy_query_jvm(self):
        """Returns the query JVM once it has used 0.2 s of CPU time."""
        [query_jvm] = self.find_jvms("lessmore.server")
        start_time, start_cpu_seconds = time.monotonic(), query_jvm.cpu_times().user
        await wait_until(
            lambda: (
                time.monotonic() > start_time + 0.3 and query_jvm.cpu_times().user > start_cpu_seconds + 0.2
            )
        )
        return query_jvm


@asynccontextmanager
async def start_monitored_server(*roots, options=()):
    existing_children = set(psutil.Process().children())
    async with connect(roots, *options) as connection:
        [process] = set(psutil.Process().children()) - existing_children
        yield MonitoredServer(connection, process)
