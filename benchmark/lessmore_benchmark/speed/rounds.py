"""Sends the same queries to several clients in turn, and compares their times and answers with stock's."""

import json
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from lessmore_benchmark.speed.clients import QueryFunction
from lessmore_benchmark.speed.measurements import Disagreement, Measurement, wait_until_idle
from lessmore_benchmark.speed.workload import Locations, Query
from lessmore_client.errors import UserError

STOCK_CLIENT = "stock"
_MAX_PRINTED_LOCATIONS = 2


class Client(NamedTuple):
    run_query: QueryFunction
    accepts: Callable[[Query], bool] = lambda query: True
    restart: Callable[[], Awaitable[None]] | None = None
    """For a client whose server stays busy after a timeout."""


class TimedAnswer(NamedTuple):
    seconds: float
    answer: Locations | str
    """A string is an error message."""


@dataclass(frozen=True)
class QueryResult:
    query: Query
    answers: dict[str, TimedAnswer]
    """By client name."""


class RoundRunner:
    """In a round, each client runs one query of every question. The order of the clients rotates."""

    def __init__(self) -> None:
        self._round_count = 0

    async def run_rounds(
        self, clients: Mapping[str, Client], queries_by_question: Iterable[Sequence[Query]]
    ) -> list[QueryResult]:
        results: list[QueryResult] = []
        for queries in zip_longest(*queries_by_question):
            results += await self._run_round(clients, [QueryResult(query, {}) for query in queries if query])
        return results

    async def _run_round(
        self, clients: Mapping[str, Client], results: list[QueryResult]
    ) -> list[QueryResult]:
        names = list(clients)
        first = self._round_count % len(names)
        self._round_count += 1
        for name in names[first:] + names[:first]:
            await wait_until_idle()
            for result in results:
                if clients[name].accepts(result.query):
                    result.answers[name] = await self._time_query(clients[name], result.query)
        return results

    async def _time_query(self, client: Client, query: Query) -> TimedAnswer:
        started = time.perf_counter()
        answer: Locations | str
        try:
            answer = await client.run_query(query)
        except UserError as error:
            answer = str(error)
        except TimeoutError:
            timed_out = TimedAnswer(
                time.perf_counter() - started, "no answer in time, so its true time is longer"
            )
            if client.restart:
                await client.restart()
            return timed_out
        return TimedAnswer(time.perf_counter() - started, answer)


def build_measurement(
    section: str, name: str, client: str, results: Iterable[QueryResult], target: float | None
) -> list[Measurement]:
    """Returns one measurement, or none if `client` ran none of the queries."""
    pairs = [
        (result.query, result.answers[client], result.answers[STOCK_CLIENT])
        for result in results
        if client in result.answers
    ]
    if not pairs:
        return []
    disagreements = [
        Disagreement(json.dumps(query.arguments), detail)
        for query, ours, stock in pairs
        if (detail := describe_difference(ours.answer, stock.answer))
    ]
    times = [ours.seconds for _, ours, _ in pairs], [stock.seconds for _, _, stock in pairs]
    return [Measurement(section, name, *times, target=target, disagreements=disagreements)]


def describe_difference(ours: Locations | str, stock: Locations | str) -> str | None:
    if isinstance(ours, str):
        return f"Lessmore failed: {ours}"
    if isinstance(stock, str):
        return f"stock failed: {stock}"
    if ours == stock:
        return None
    only_ours, only_stock = (
        _describe_exclusive(ours - stock, "Lessmore"),
        _describe_exclusive(stock - ours, "stock"),
    )
    return f"{len(ours & stock)} in both; {only_ours}; {only_stock}"


def _describe_exclusive(locations: Locations, client: str) -> str:
    examples = ", ".join(sorted(f"{file}:{line}" for file, line in locations)[:_MAX_PRINTED_LOCATIONS])
    return f"{len(locations)} only in {client}" + (f" ({examples})" if locations else "")
