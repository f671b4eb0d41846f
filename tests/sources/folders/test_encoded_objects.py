"""Objects with a `Content-Encoding`, in a memory bucket that lists and unpacks them as gcsfs and adlfs do."""

import gzip
import zlib

import pytest
from fsspec.implementations.memory import MemoryFileSystem

# How each driver's listing names the encoding.
FACTS = {"gs": {"contentEncoding": "gzip"}, "abfs": {"content_settings": {"content_encoding": "gzip"}}}


@pytest.fixture(params=FACTS)
def put(request, monkeypatch):
    """Stores an object under memory://box. One whose name has `packed` in it has the encoding."""
    monkeypatch.setattr(MemoryFileSystem, "store", {})
    monkeypatch.setattr(MemoryFileSystem, "pseudo_dirs", [""])
    ls, info, cat_file = MemoryFileSystem.ls, MemoryFileSystem.info, MemoryFileSystem.cat_file

    def described(entry):
        return entry | FACTS[request.param] if "packed" in entry["name"] else entry

    def fetched(self, path, start=None, end=None):
        content = cat_file(self, path, start, end)
        return zlib.decompress(content, wbits=31) if "packed" in path else content

    monkeypatch.setattr(MemoryFileSystem, "ls", lambda *given, **keys: list(map(described, ls(*given, **keys))))
    monkeypatch.setattr(MemoryFileSystem, "info", lambda *given, **keys: described(info(*given, **keys)))
    monkeypatch.setattr(MemoryFileSystem, "cat_file", fetched)
    monkeypatch.setattr("extract.sources.folders.remote.bucket._BLOCK_BYTES", 16)
    return lambda name, content: MemoryFileSystem().pipe(f"/box/{name}", content)


def test_an_encoded_object_is_read_beside_plain_ones(project, put):
    put("plain.txt", b"1 from Acme")
    put("packed.txt", gzip.compress(b"2 from Acme"))
    put("packed.csv", gzip.compress(b"id,text\na,3 from Acme\n"))
    project.configure(source={"path": "memory://box"})
    project.run()
    assert sorted(project.column("qty").values()) == [1, 2, 3]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("times", [1, 2])
def test_a_compressed_table_is_read_whether_or_not_the_encoding_is_its_own_compression(project, put, times):
    content = b"id,text\na,3 from Acme\n"
    for _ in range(times):
        content = gzip.compress(content)
    put("packed.csv.gz", content)
    project.configure(source={"path": "memory://box/*.csv.gz"})
    project.run()
    assert project.column("qty") == {"a": 3}


@pytest.mark.quick_cases(1)
def test_an_object_that_is_not_in_its_encoding_fails_alone(project, put):
    put("plain.txt", b"1 from Acme")
    put("packed.txt", b"2 from Acme")
    project.configure(source={"path": "memory://box"})
    assert project.run(exit_code=None)["accepted"] == 1
    assert "cannot be unpacked as its Content-Encoding says" in project.dump()
