"""Helpers for the tests of `lessmore scan`."""

import json

from lessmore_client.scan.json_report import build_json_report
from lessmore_client.scan.runner import ScanOptions, scan_project


def build_servlet(*statements):
    """Returns a class whose `statements` start on line 7, with request input in the variable `input`."""
    body = "".join(f"        {statement}\n" for statement in statements)
    return (
        "import java.io.*;\n"
        "import javax.servlet.http.HttpServletRequest;\n\n"
        "class Servlet {\n"
        "    void handle(HttpServletRequest request, java.sql.Statement statement) throws Exception {\n"
        '        String input = request.getParameter("input");\n'
        f"{body}    }}\n}}\n"
    )


VULNERABLE_SERVLET = build_servlet("statement.executeQuery(input);")
SAFE_SERVLET = build_servlet('statement.executeQuery("SELECT 1");')


def write_files(directory, contents_by_path):
    for relative_path, content in contents_by_path.items():
        (directory / relative_path).parent.mkdir(parents=True, exist_ok=True)
        (directory / relative_path).write_text(content, "utf-8")
    return directory


async def run_scan(server, directory, **options):
    return await scan_project(server, directory, ScanOptions(**options), lambda fraction, stage: None)


def serialize_report(scan):
    return json.loads(json.dumps(build_json_report(scan)))


def list_findings(findings):
    return [(finding.check.name, finding.row["lineNumber"]) for finding in findings]
