"""Reading a record, from docs/protocol/files.md."""

import io
import zlib

import msgpack


def read_record(path):
    file = io.BytesIO(path.read_bytes())
    assert file.readline() == b"p2pspite record 3\n"
    parts = []
    while length := file.read(4):
        assert int.from_bytes(file.read(4)) == zlib.crc32(length)
        body = file.read(int.from_bytes(length))
        assert int.from_bytes(file.read(4)) == zlib.crc32(body)
        parts.append(msgpack.unpackb(body))
    return parts
