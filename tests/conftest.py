import pytest

from lessmore_client.connection.session import connect
from tests.support.paths import REPOSITORY_ROOT
from tests.support.scripted_model import serve_scripted_model


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def shop():
    """The directory of the example project."""
    return REPOSITORY_ROOT / "examples" / "shop"


@pytest.fixture(scope="session")
async def server(anyio_backend, tmp_path_factory):
    """A connection to one real server, which serves the repository and every temporary directory."""
    async with connect([REPOSITORY_ROOT, tmp_path_factory.getbasetemp()], "--timeout=600") as connection:
        yield connection


@pytest.fixture(scope="session")
def fetch_rows(server):
    """A function that returns all rows of a structured query on a project."""
    opened_projects = set()

    async def fetch(project, **query):
        if project not in opened_projects:
            await server.open_project(project)
            opened_projects.add(project)
        return (await server.fetch_all_rows("structured_query", {"project": str(project), **query}))["rows"]

    return fetch


@pytest.fixture
def scripted_model():
    with serve_scripted_model() as model:
        yield model
