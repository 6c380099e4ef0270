import pytest

from tests.support.paths import FIXTURES_DIRECTORY


@pytest.fixture(scope="session")
def library():
    """A small Java project that has every kind of element."""
    return FIXTURES_DIRECTORY / "mcp" / "library"


@pytest.fixture(scope="session")
def call_tool(server):
    """A function that calls a tool on a project as a host does, with the size limit in force."""
    return lambda project, tool, **arguments: server.call_tool(tool, {"project": str(project), **arguments})
