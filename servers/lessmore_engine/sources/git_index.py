"""Reads the paths in a git index (see gitformat-index).

dulwich's reader is not used for the entries. It misdecodes a version 4 entry that strips 128 bytes or more
from the previous path, ignores split indexes, and builds an object for each entry.
"""

import struct
from collections.abc import Callable

lazy from dulwich.bitmap import EWAHBitmap

_HEADER = struct.Struct(">4sLL")
_EXTENSION_HEADER = struct.Struct(">4sL")
_STAT_DATA_SIZE = 40
_EXTENDED_FLAG = 0x40
_SPLIT_INDEX_EXTENSION = b"link"


def read_index_paths(read_file: Callable[[str], bytes], hash_size: int) -> list[bytes]:
    """The tracked paths, or none if the index is absent or corrupt. `read_file` reads git's directory."""
    try:
        paths, extensions = _parse_index(read_file("index"), hash_size)
        link = extensions.get(_SPLIT_INDEX_EXTENSION, b"")
        if not any(link[:hash_size]):
            return paths
        shared_paths, _ = _parse_index(read_file(f"sharedindex.{link[:hash_size].hex()}"), hash_size)
        deleted_indexes = EWAHBitmap(link[hash_size:], max_bit_count=len(shared_paths)).bits
    except ValueError, IndexError, struct.error:
        return []
    # An entry that replaces a shared one has an empty path.
    kept_paths = [path for index, path in enumerate(shared_paths) if index not in deleted_indexes]
    return [*kept_paths, *filter(None, paths)]


def _parse_index(data: bytes, hash_size: int) -> tuple[list[bytes], dict[bytes, bytes]]:
    signature, version, entry_count = _HEADER.unpack_from(data)
    if signature != b"DIRC" or version not in (2, 3, 4):
        raise ValueError("Unsupported index format.")
    paths, path, offset = [], b"", _HEADER.size
    for _ in range(entry_count):
        flags_offset = offset + _STAT_DATA_SIZE + hash_size
        start = flags_offset + (4 if data[flags_offset] & _EXTENDED_FLAG else 2)
        if version == 4:
            stripped_size, start = _decode_varint(data, start)
            end = data.index(0, start)
            path, offset = path[: len(path) - stripped_size] + data[start:end], end + 1
        else:
            end = data.index(0, start)
            path, offset = data[start:end], offset + ((end - offset + 8) & ~7)
        paths.append(path)
    extensions = {}
    while offset < len(data) - hash_size:
        name, size = _EXTENSION_HEADER.unpack_from(data, offset)
        offset += _EXTENSION_HEADER.size + size
        extensions[name] = data[offset - size : offset]
    return paths, extensions


def _decode_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Returns the value at `offset` and the offset after it."""
    value = data[offset] & 0x7F
    while data[offset] & 0x80:
        offset += 1
        value = ((value + 1) << 7) | (data[offset] & 0x7F)
        if value > len(data):
            raise ValueError("Corrupt path length.")
    return value, offset + 1
