import pytest

from lessmore_client.scan.checks import MAX_PATHS_PER_CHECK
from lessmore_client.scan.exit_status import get_exit_status
from lessmore_client.scan.sarif import build_sarif_log
from tests.support.scanning import SAFE_SERVLET, list_findings, run_scan, serialize_report, write_files

pytestmark = pytest.mark.anyio

LIBRARY = """\
import java.io.File;

public class Store {
    public void deleteByName(String name) { new File("/srv", name).delete(); }
    public void deleteFile(File file) { file.delete(); }
    public void deleteByNumber(int number) { new File("/srv/" + number).delete(); }
    void deleteInternal(String name) { new File("/srv", name).delete(); }
    public void deleteFirst(java.util.List<String> names) { new File("/srv", names.get(0)).delete(); }
    public void deleteFirstFile(java.util.List<File> files) { files.get(0).delete(); }
    String readOption(com.acme.Registry registry) { return registry.getAddress().getParameter("option"); }
}
"""


async def test_a_project_without_entry_points_is_scanned_from_its_public_api(server, tmp_path):
    scan = await run_scan(server, write_files(tmp_path, {"Store.java": LIBRARY}))

    (note,) = scan.notes
    assert "scanned as a library" in note
    assert serialize_report(scan)["library_languages"] == ["java"]
    assert list_findings(scan.findings) == [("path", 4), ("path", 8)]
    assert get_exit_status(scan) == 1


async def test_an_application_is_scanned_from_its_public_api_only_on_request(server, tmp_path):
    write_files(tmp_path, {"Store.java": LIBRARY, "Servlet.java": SAFE_SERVLET})

    default_scan = await run_scan(server, tmp_path)
    library_scan = await run_scan(server, tmp_path, is_library=True)

    assert (default_scan.findings, default_scan.library_languages) == ([], [])
    assert list_findings(library_scan.findings) == [("path", 4), ("path", 8)]


async def test_a_check_with_many_flows_lists_every_source_and_the_nearest_path(server, tmp_path):
    source_count = MAX_PATHS_PER_CHECK // 2 + 1
    callers = "\n".join(
        f"    public void delete{index}(String name) {{ delete(name); }}" for index in range(source_count - 1)
    )
    source = f"""\
public class Store {{
    public void delete(String name) {{
        java.io.File file = new java.io.File("/srv", name);
        if (file.exists())
            file.delete();
    }}
{callers}
}}
"""
    scan = await run_scan(server, write_files(tmp_path, {"Store.java": source}))

    (finding,) = scan.findings
    (related,) = finding.related
    for sink in (finding, related):
        nearest, *others = sink.flows
        assert (nearest["source"]["method"], nearest["path"][-1]["lineNumber"]) == (
            "delete",
            sink.row["lineNumber"],
        )
        assert [flow["path"] for flow in others] == [[]] * (source_count - 1)
        assert len({flow["source"]["method"] for flow in sink.flows}) == source_count
    (result,) = build_sarif_log(scan)["runs"][0]["results"]
    assert len(result["codeFlows"]) == 1
