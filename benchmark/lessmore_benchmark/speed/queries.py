"""The sections that time queries, all beside one stock server."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import psutil

from lessmore_benchmark.speed.clients import (
    query_command_line,
    query_raw_tool,
    query_stock,
    query_tool,
    select_raw_tool,
    serve_project,
)
from lessmore_benchmark.speed.measurements import (
    Measurement,
    MeasurementCallback,
    measure_resident_megabytes,
    measure_seconds,
)
from lessmore_benchmark.speed.options import Options
from lessmore_benchmark.speed.rounds import STOCK_CLIENT, Client, QueryResult, RoundRunner, build_measurement
from lessmore_benchmark.speed.workload import Group, Query, QuerySampler, load_questions
from lessmore_benchmark.stock.server import StockServer, start_stock_server
from lessmore_client.connection.session import Connection

_WARM_UP_ROUNDS = 2
_HEAVY_ROUNDS = 3


async def measure_queries(root: Path, graph: Path, options: Options, record: MeasurementCallback) -> None:
    async with AsyncExitStack() as servers:
        stock_start, stock = await measure_seconds(servers.enter_async_context(start_stock_server(graph)))
        benchmark = _QueryBenchmark(root, options, stock, QuerySampler(stock, root, options.seed), servers)
        if {"structural", "raw"} & {*options.sections}:
            record(await benchmark.measure_structural_and_raw())
        if "command" in options.sections:
            record(await benchmark.measure_command(stock_start))
        if "flow" in options.sections:  # Last, because stock Joern may need a restart.
            record(await benchmark.measure_flows())


@dataclass
class _QueryBenchmark:
    root: Path
    options: Options
    stock: StockServer
    sampler: QuerySampler
    servers: AsyncExitStack
    rounds: RoundRunner = field(default_factory=RoundRunner)
    connections: dict[tuple[str, bool], tuple[Connection, psutil.Process]] = field(default_factory=dict)

    async def measure_structural_and_raw(self) -> list[Measurement]:
        """Shares the rounds, so that both Scala compilers have compiled the same queries at every point."""
        tools = await self._create_tool_clients() if "structural" in self.options.sections else {}
        raw = await self._create_raw_clients() if "raw" in self.options.sections else {}
        results = await self._run_group("structural", tools | raw, self.options.rounds, _WARM_UP_ROUNDS)
        measurements = []
        for client in tools:
            measurements += _build_question_measurements(
                "structural", client, results, overall_target=20, question_target=5
            )
            ours, stock = (
                measure_resident_megabytes(process)
                for process in (self.connections[client, False][1], self.stock.jvm)
            )
            measurements.append(Measurement("memory", f"while serving, {client}", [ours], [stock], "MB", 2))
        if raw:
            last_queries = {result.query.question.name: [result.query] for result in results}
            repeats = await self.rounds.run_rounds(self._add_stock_client(raw), last_queries.values())
            for client in raw:
                measurements += _build_raw_tool_measurements("new text", client, results, 1)
                measurements += _build_raw_tool_measurements("repeated text", client, repeats, 10)
        return measurements

    async def measure_command(self, stock_start: float) -> list[Measurement]:
        """The command starts a server each time, so stock's start is added to its time too."""
        client = Client(
            partial(query_command_line, self.root), lambda query: query.question.tool == "structured_query"
        )
        results = await self._run_group("structural", {"command": client}, 1, 0)
        results += await self._run_group("flow", {"command": client}, 1, 0)
        return [
            replace(item, baseline=[stock_start + seconds for seconds in item.baseline])
            for item in build_measurement("command", "lessmore query, each query type", "command", results, 5)
        ]

    async def measure_flows(self) -> list[Measurement]:
        first_queries = await self._measure_first_flows()
        clients = await self._create_tool_clients()
        regular_results = await self._run_group("flow", clients, self.options.rounds, _WARM_UP_ROUNDS)
        heavy_results = await self._run_group(
            "heavy flow", clients, min(self.options.rounds, _HEAVY_ROUNDS), 0
        )
        return first_queries + [
            measurement
            for client in clients
            for measurement in [
                *_build_question_measurements(
                    "flow", client, regular_results, overall_target=10, question_target=1
                ),
                *build_measurement(f"flow, {client}", "heavy", client, heavy_results, 30),
                self._measure_flow_memory(client),
            ]
        ]

    async def _measure_first_flows(self) -> list[Measurement]:
        """Each question is the first query of a new server, so that nothing is cached or compiled yet."""
        measurements = []
        for question in [*load_questions("flow"), *load_questions("heavy flow")]:
            for query in await QuerySampler(self.stock, self.root, self.options.seed).sample_queries(
                question, 1
            ):
                async with serve_project("stdio", self.root) as (connection, _):
                    seconds, _ = await measure_seconds(query_tool(connection, query))
                measurements.append(Measurement("first flow", question.name, [seconds], target=5))
        return measurements

    def _measure_flow_memory(self, client: str) -> Measurement:
        megabytes = sum(map(measure_resident_megabytes, self.connections[client, False][1].children()))
        return Measurement(f"flow, {client}", "memory of the JVMs afterwards", [megabytes], [], "MB", 1500)

    async def _run_group(
        self, group: Group, clients: Mapping[str, Client], count: int, warm_up_count: int
    ) -> list[QueryResult]:
        """Returns the timed results. If a question has few names, the warm-up rounds get fewer."""
        clients = self._add_stock_client(clients)
        queries_by_question = [
            await self.sampler.sample_queries(question, count + warm_up_count)
            for question in load_questions(group)
        ]
        await self.rounds.run_rounds(clients, [queries[count:] for queries in queries_by_question])
        return await self.rounds.run_rounds(clients, [queries[:count] for queries in queries_by_question])

    def _add_stock_client(self, clients: Mapping[str, Client]) -> dict[str, Client]:
        stock = Client(partial(query_stock, self.stock, self.options.timeout), restart=self.stock.start)
        return {**clients, STOCK_CLIENT: stock}

    async def _create_tool_clients(self) -> dict[str, Client]:
        return {
            name: Client(partial(query_tool, await self._get_connection(name, False)))
            for name in self.options.interfaces
        }

    async def _create_raw_clients(self) -> dict[str, Client]:
        def is_allowed(query: Query) -> bool:
            return not query.question.reads_files

        return {
            f"raw, {name}": Client(
                partial(query_raw_tool, await self._get_connection(name, True)), is_allowed
            )
            for name in self.options.interfaces
        }

    async def _get_connection(self, interface: str, for_raw: bool) -> Connection:
        """Raw queries get a separate server, so that the compiler does not count in the other's memory."""
        if (interface, for_raw) not in self.connections:
            self.connections[interface, for_raw] = await self.servers.enter_async_context(
                serve_project(interface, self.root)
            )
            if for_raw:  # Stock's compiler is running already.
                await self.connections[interface, True][0].prepare_raw_cpgql()
        return self.connections[interface, for_raw][0]


def _build_question_measurements(
    label: str, client: str, results: Sequence[QueryResult], overall_target: float, question_target: float
) -> list[Measurement]:
    section = f"{label}, {client}"
    measurements = build_measurement(section, "all", client, results, overall_target)
    for name in dict.fromkeys(result.query.question.name for result in results):
        measurements += build_measurement(
            section,
            name,
            client,
            [item for item in results if item.query.question.name == name],
            question_target,
        )
    return measurements


def _build_raw_tool_measurements(
    label: str, client: str, results: Sequence[QueryResult], target: float
) -> list[Measurement]:
    return [
        measurement
        for tool in ("run_cpgql", "run_custom_query")
        for measurement in build_measurement(
            client,
            f"{tool}, {label}",
            client,
            [item for item in results if select_raw_tool(item.query) == tool],
            target,
        )
    ]
