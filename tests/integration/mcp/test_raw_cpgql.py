import json
import re
import socket

import pytest

from lessmore_client.errors import ToolError
from tests.support.paths import FIXTURES_DIRECTORY

pytestmark = pytest.mark.anyio

BANK_PROJECT = FIXTURES_DIRECTORY / "mcp" / "bank"
CASES_PATH = FIXTURES_DIRECTORY / "mcp" / "raw_queries.txt"
VALID_CASES = [case.split("\n=> ") for case in CASES_PATH.read_text("utf-8").split("\n\n")]


@pytest.fixture
def evaluate_cpgql(server):
    async def evaluate(query, project=BANK_PROJECT):
        arguments = {"project": str(project), "query": query}
        return (await server.call_tool("run_cpgql", arguments))["value"]

    return evaluate


@pytest.fixture
def get_error_message(evaluate_cpgql):
    async def get_error(query, kind):
        with pytest.raises(ToolError) as raised:
            await evaluate_cpgql(query)
        assert raised.value.kind == kind, raised.value
        return str(raised.value)

    return get_error


@pytest.mark.parametrize(
    ("query", "expected_json"), VALID_CASES, ids=lambda text: re.sub(r"\s+", " ", text)[:60]
)
async def test_an_ordinary_query_returns_the_expected_value(evaluate_cpgql, query, expected_json):
    assert await evaluate_cpgql(query) == json.loads(expected_json)


@pytest.mark.parametrize(
    ("query", "rejected_name"),
    [
        ("scala.io.Source.fromFile(SECRET).mkString", "Source.fromFile"),
        ("java.nio.file.Files.readString(java.nio.file.Path.of(SECRET))", "Files.readString"),
        ("new java.io.File(SECRET).delete()", "new java.io.File"),
        ("new java.io.PrintWriter(NEW)", "new java.io.PrintWriter"),
        ("new java.util.Formatter(NEW)", "new java.util.Formatter"),
        ("better.files.File(NEW).touch()", "better.files.File"),
        ('new ProcessBuilder("touch", NEW).start()', "ProcessBuilder.start"),
        ('import scala.sys.process.*\nSeq("touch", NEW).!', "scala.sys.process"),
        ('io.shiftleft.semanticcpg.utils.ExternalCommand.run(Seq("touch", NEW))', "ExternalCommand"),
        ("List(NEW).iterator.map(new java.io.FileOutputStream(_))", "new java.io.FileOutputStream"),
        ("def never = new java.io.FileWriter(NEW)\ncpg.method.size", "new java.io.FileWriter"),
        ("object Early { new java.io.FileWriter(NEW) }\nEarly", "new java.io.FileWriter"),
        ("new java.io.FileWriter(NEW) {}", "extending java.io.FileWriter"),
        ('s"${new java.io.FileWriter(NEW)}"', "new java.io.FileWriter"),
    ],
)
async def test_file_and_process_access_is_refused(get_error_message, tmp_path, query, rejected_name):
    secret = tmp_path / "secret.txt"
    secret.write_text("hidden")
    query = query.replace("SECRET", json.dumps(str(secret))).replace("NEW", json.dumps(str(tmp_path / "new")))
    assert rejected_name in await get_error_message(query, "refused")
    assert list(tmp_path.iterdir()) == [secret]


@pytest.mark.parametrize(
    ("query", "rejected_name"),
    [
        ('new java.net.Socket("127.0.0.1", PORT)', "new java.net.Socket"),
        ('java.net.URI.create("http://127.0.0.1:PORT").toURL.openStream()', "URL.openStream"),
        ('scala.io.Source.fromURL("http://127.0.0.1:PORT").mkString', "Source.fromURL"),
    ],
)
async def test_network_access_is_refused(get_error_message, query, rejected_name):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert rejected_name in await get_error_message(
            query.replace("PORT", str(listener.getsockname()[1])), "refused"
        )
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


REFUSED_CASES_BY_CATEGORY = {
    "environment": [
        ('sys.env.get("LC_ALL")', "scala.sys.package.env"),
        ('System.getProperty("user.language")', "System.getProperty"),
        ('Integer.getInteger("lessmore.unset")', "Integer.getInteger"),
        ("System.exit(0)", "System.exit"),
    ],
    "streams": [
        ('System.out.println("{}")', "System.out"),
        ('Predef.println("{}")', "Predef.println"),
        ("Stream(1).print()", "Stream.print"),
        ("scala.io.StdIn.readLine()", "StdIn"),
        ("new Exception().printStackTrace()", "Throwable.printStackTrace"),
    ],
    "reflection": [
        ('Class.forName("java.lang.String")', "Class.forName"),
        ("cpg.getClass.getDeclaredFields", "Class.getDeclaredFields"),
        ("getClass.getClassLoader", "Class.getClassLoader"),
        ("java.lang.invoke.MethodHandles.lookup()", "MethodHandles.lookup"),
        (
            "import reflect.Selectable.reflectiveSelectable\n(cpg: { def close(): Unit }).close()",
            "Selectable",
        ),
        ("Steps(Iterator(cpg)).toJson", "Steps.toJson"),
        ("class Outside { @native def call(): Int }\nOutside().call()", "native method call"),
    ],
    "threads": [
        ("new Thread(() => ()).start()", "Thread.start"),
        ("import scala.concurrent.*\nFuture(1)(using ExecutionContext.global)", "Future"),
        ("import scala.collection.parallel.CollectionConverters.*\nList(1).par.sum", "parallel"),
        ("cpg.method.jl.parallelStream()", "Collection.parallelStream"),
        ("class Late { override def finalize() = () }\nLate()", "finalizer"),
        ("class Waiter { def forever() = wait() }\nWaiter().forever()", "Object.wait"),
    ],
    "changes": [
        ("cpg.close()", "Cpg.close"),
        ("scala.util.Using(cpg)(_ => 1)", "Using"),
        ("(cpg: AutoCloseable).close()", "AutoCloseable.close"),
        ("cpg.graph.nodeCount", "Cpg.graph"),
        ("cpg.method.head.graph", "GNode.graph"),
        ("Cpg.newDiffGraphBuilder", "newDiffGraphBuilder"),
        ('cpg.method.newTagNode("x").store()(using null)', "store"),
        ("io.joern.x2cpg.X2Cpg.applyDefaultOverlays(cpg)", "applyDefaultOverlays"),
        ("scala.collection.immutable.ArraySeq(1).unsafeArray", "unsafeArray"),
        ("NodeTypes.ALL.asScala.clear()", "NodeTypes.ALL"),
        ('lessmore.raw.RawQueries.evaluate(graphContext, "1")', "RawQueries"),
    ],
    "viewers": [
        ("cpg.method.take(0).browse", "browse"),
        ("cpg.method.take(0).dump", "dump"),
        ("cpg.method.take(0).plotDotAst(using null)", "plotDotAst"),
    ],
    "compile time": [
        ("inline def one = 1\none", "inline one"),
        ("${ '{ 1 } }", "macro"),
        ('scala.compiletime.testing.typeChecks("1")', "compiletime"),
        ("import scala.{compiletime as early}\n1", "compiletime"),
        ("valueOf[1]", "inline method"),
    ],
}


@pytest.mark.parametrize(
    ("query", "rejected_name"),
    [
        pytest.param(*case, id=f"{kind}: {case[1]}")
        for kind, cases in REFUSED_CASES_BY_CATEGORY.items()
        for case in cases
    ],
)
async def test_a_refusal_names_what_was_refused(get_error_message, query, rejected_name):
    assert rejected_name in await get_error_message(query, "refused")


async def test_a_query_cannot_escape_its_wrapper_class(get_error_message):
    assert "line 1" in await get_error_message(
        "1 } }\npackage lessmore.raw { class Inside }\nclass A { {", "invalid"
    )


async def test_a_compile_error_is_short_and_gives_the_line_in_the_query(get_error_message):
    message = await get_error_message("val methods = cpg.method\n\nmethods.nmae.l", "invalid")
    assert message.startswith("line 3, column 9: value nmae is not a member of Iterator[Method]")
    assert message.endswith("methods.nmae.l")
    assert len(message) < 200


async def test_an_unfinished_query_is_reported_at_its_end(get_error_message):
    assert (await get_error_message("cpg.method.where(_.isPublic", "invalid")).startswith(
        "at the end: ')' expected"
    )


async def test_a_query_works_after_a_compile_error(evaluate_cpgql, get_error_message):
    await get_error_message("cpg.method.name(1)", "invalid")
    assert await evaluate_cpgql("cpg.method.name('g'.toString + '.' + '*').name.l") == ["greet"]


async def test_a_repeated_query_keeps_no_state(evaluate_cpgql):
    query = "object Counter { var runs = 0 }\nCounter.runs += 1\nprintln(Counter.runs)"
    assert [await evaluate_cpgql(query), await evaluate_cpgql(query)] == [["1"], ["1"]]


async def test_definitions_are_not_shared_between_queries(evaluate_cpgql, get_error_message):
    assert await evaluate_cpgql("case class Box(n: Int)\nval kept = Box(1).n") == 1
    assert "Not found: kept" in await get_error_message("kept", "invalid")


async def test_a_repeated_query_sees_an_edit(evaluate_cpgql, tmp_path):
    for name in ["before", "after"]:
        (tmp_path / "A.java").write_text(f"class A {{ int {name}; }}")
        assert await evaluate_cpgql("cpg.member.name.l", tmp_path) == [name]


async def test_crlf_and_non_ascii_text_are_accepted(evaluate_cpgql):
    assert await evaluate_cpgql('val größe = "é€😀"\r\n\tgröße\r\n  .reverse\r\n') == "😀€é"


async def test_a_listing_is_paged(server):
    arguments = {"project": str(BANK_PROJECT), "query": "(1 to 5).map(n => Map('n' -> n))", "limit": 2}
    page = await server.call_tool("run_custom_query", arguments)
    assert (page["rows"], page["total"]) == ([{"n": 1}, {"n": 2}], 5)
