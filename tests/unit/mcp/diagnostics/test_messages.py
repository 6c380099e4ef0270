from lessmore_ir.diagnostics import Diagnostic, UnreadableFiles
from lessmore_mcp.diagnostics.messages import FORMATTERS, format_diagnostic
from lessmore_mcp.tools.results import ToolOutput, build_result


def test_every_diagnostic_has_a_message_and_its_own_code():
    subclasses = Diagnostic.__subclasses__()
    assert FORMATTERS.keys() == set(subclasses)
    assert len({subclass.code for subclass in subclasses}) == len(subclasses)


def test_a_long_list_of_files_is_abbreviated():
    assert format_diagnostic(UnreadableFiles(list("gfedcba"))).endswith(": a, b, c, d, e and 2 more.")


def test_an_undecodable_file_name_can_be_serialized():
    result = build_result(ToolOutput({}, [UnreadableFiles(["caf\udce9.java"])]), untruncated=False)
    assert result.model_dump_json().count("caf?.java") == 4
