"""Many mixed calls from eight callers. LESSMORE_SOAK_CALLS=10000 runs it at full length."""

import os
import random

import anyio
import pytest

from tests.engine_support import start_monitored_server, write_files

CALL_COUNT = int(os.environ.get("LESSMORE_SOAK_CALLS", "320"))
CALLER_COUNT, CLASS_COUNT = 8, 40
SOURCE = 'class C{0} {{\n  void in{0}(String text) {{\n    out{0}(text + {0});\n    safe("{0}");\n  }}\n}}\n'


async def check_random_call(connection, generator, call_index):
    class_index = generator.randrange(CLASS_COUNT)
    if call_index % 10 == 0:
        query = f'(cpg.call.nameExact("out{class_index}").file.name.head, {call_index})'
        assert (await connection.call_tool("run_cpgql", {"query": query}))["value"] == [
            f"C{class_index}.java",
            call_index,
        ]
        return
    flow = {
        "source": {"kind": "parameter", "name": "text"},
        "sink": {"kind": "call", "name": [f"out{class_index}", "safe"]},
    }
    tool, arguments, field, expected_line = generator.choice(
        [
            ("find_methods", {"name": f"in{class_index}"}, "rows", 2),
            ("find_calls", {"name": "safe", "class": f"C{class_index}"}, "rows", 4),
            ("structured_query", {"query_type": "data_flow", **flow}, "rows", 3),
            ("read_source", {"method": f"in{class_index}"}, "sources", 2),
        ]
    )
    [row] = (await connection.call_tool(tool, arguments))[field]
    assert (row["file"], row.get("lineNumber") or row["start_line"]) == (
        f"C{class_index}.java",
        expected_line,
    )


@pytest.mark.anyio
async def test_every_result_is_correct_and_memory_stays_constant(tmp_path):
    async def run_caller(call_indexes):
        generator = random.Random(call_indexes[0])
        for call_index in call_indexes:
            await check_random_call(server.connection, generator, call_index)

    write_files(
        tmp_path, {f"C{class_index}.java": SOURCE.format(class_index) for class_index in range(CLASS_COUNT)}
    )
    resident_megabytes, quarter = [], CALL_COUNT // 4
    async with start_monitored_server(tmp_path) as server:
        await server.connection.open_project(tmp_path)
        processes = [server.process, *server.find_jvms("lessmore.server")]
        for start in range(0, CALL_COUNT, quarter):
            async with anyio.create_task_group() as callers:
                for index in range(CALLER_COUNT):
                    callers.start_soon(run_caller, range(start + index, start + quarter, CALLER_COUNT))
            resident_megabytes.append([process.memory_info().rss >> 20 for process in processes])
    print("Resident MB of Python and the JVM after each quarter:", resident_megabytes)
    assert sum(resident_megabytes[-1]) < 1.2 * sum(resident_megabytes[1])
