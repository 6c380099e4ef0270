import stat
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from lessmore_engine.cache import directories


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LESSMORE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_the_permissions_of_the_cache_are_restricted(home):
    directories.get_private_directory("entries").chmod(0o755)
    paths = (directories.get_private_directory("entries"), home)
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o700]


def test_a_temporary_directory_has_a_short_path_and_is_removed(home):
    with directories.create_temporary_directory() as directory:
        (directory / "file").touch()
        assert len(str(directory.relative_to(home))) <= 25
    assert not directory.exists()


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (PureWindowsPath("C:/Users/name/cache/A.java"), r"\\?\C:\Users\name\cache\A.java"),
        (PureWindowsPath(r"\\server\share\A.java"), r"\\?\UNC\server\share\A.java"),
        (PureWindowsPath(r"\\?\C:\A.java"), r"\\?\C:\A.java"),
        (PurePosixPath("/home/name/A.java"), "/home/name/A.java"),
    ],
)
def test_windows_paths_get_the_extended_length_prefix(path, expected):
    assert str(directories.to_extended_length_path(path)) == expected
