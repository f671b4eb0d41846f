"""Tables in .gz and .zst files."""

import bz2
import gzip
import io
import re
import sys

import polars as pl
import pytest

from extract.sources.reading import limits
from tests.support.documents import workbook

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PACKERS = {".gz": gzip.compress, ".zst": zstd.compress}
TEXTS = {"a": "2 from Acme", "b": "3 from Müller"}
CSV = "\ufeffid,text\r\na,2 from Acme\r\nb,3 from Müller\r\n".encode()
each_packer = pytest.mark.parametrize(("ending", "pack"), PACKERS.items())


def table(kind):
    frame, file = pl.DataFrame({"id": list(TEXTS), "text": list(TEXTS.values())}), io.BytesIO()
    if kind == "xlsx":
        return workbook([frame.columns, *map(list, frame.rows())])
    getattr(frame, f"write_{kind}")(file)
    return file.getvalue()


@pytest.mark.quick_cases(2)
@each_packer
@pytest.mark.parametrize("kind", ["csv", "ndjson", "json", "parquet", "xlsx"])
def test_every_kind_of_table_gives_its_records(texts_of, ending, pack, kind):
    assert texts_of(f"a.{kind}{ending}", pack(table(kind))) == TEXTS


@each_packer
def test_a_compressed_files_members_are_joined_wherever_they_are_cut(texts_of, ending, pack):
    pieces = (CSV[:1], b"", CSV[1:-7], CSV[-7:])
    assert texts_of(f"a.csv{ending}", b"".join(map(pack, pieces))) == TEXTS


@pytest.mark.exhaustive
def test_compressed_tables_are_read_only_where_the_path_names_their_ending(project):
    project.write("in/a.csv", "id,text\nplain,1 from Acme\n")
    project.write("in/day/b.CSV.GZ", gzip.compress(CSV))
    project.write("in/c.csv.zst", zstd.compress(b"id,text\nz,4 from Acme\n"))
    project.write("in/d.txt.gz", gzip.compress(b"5 from Acme"))
    for path in ("in", "in/**/*", "in/**/*.*"):
        summary = project.run("--input", path)
        assert (summary["read"], summary["ignored_files"]) == (1, 3)
    assert "Left out 2 compressed tables" in summary["stderr"]
    assert "in/**/*.zst" in summary["stderr"]
    assert project.run("--input", "in/**/*.csv.gz")["read"] == 2
    assert project.run("--input", "in/**/*.gz")["ignored_files"] == 1
    assert set(project.rows()) == {"plain", "a", "b"}
    assert "not named as a table" in project.run("--input", "in/d.txt.gz", exit_code=2)["message"]


@pytest.mark.quick_cases(1)
@each_packer
@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_cut_or_damaged_file_gives_no_record(refusal_of, ending, pack, kind):
    name, whole = f"a.{kind}{ending}", pack(table(kind))
    for cut in (b"", whole[:-1], whole[: len(whole) // 2], whole + whole[:8]):
        assert f"{name} is cut short" in refusal_of(name, cut)
    for damaged in (table(kind), whole + b"\xff" + whole[1:]):
        assert f"{name} cannot be unpacked" in refusal_of(name, damaged)


@pytest.mark.exhaustive
@each_packer
def test_a_table_that_unpacks_to_far_too_much_is_refused(refusal_of, monkeypatch, ending, pack):
    endless_line = pack(b"id,text\na,") + pack(b"x" * 1_000_000) * 5_000
    assert "longer than 10,000,000 characters" in refusal_of(f"a.csv{ending}", endless_line)
    monkeypatch.setattr(limits, "FREELY_UNPACKED_BYTES", 100_000)
    for kind in ("jsonl", "parquet", "xlsx"):
        assert "unpacks to over 500 times its size" in refusal_of(f"a.{kind}{ending}", pack(b" \n" * 1_000_000))


@pytest.mark.exhaustive
def test_an_error_names_the_compressed_file_and_not_its_copy(refusal_of):
    assert "a.xlsx.gz is not a workbook" in refusal_of("a.xlsx.gz", gzip.compress(CSV))
    assert "a.parquet.gz is not a whole Parquet file" in refusal_of("a.parquet.gz", gzip.compress(CSV))


def test_a_folder_of_only_compressed_tables_gives_the_path_that_reads_them(project):
    project.write("in/day/a.csv.gz", gzip.compress(CSV))
    project.configure(source={"path": "in"})
    project.configure(source={"path": re.search(r'`source.path` to "(.*)"', project.run()["stderr"])[1]})
    assert project.run()["accepted"] == 2


@pytest.mark.exhaustive
@pytest.mark.parametrize("ending", [".gz", ".bz2"])
def test_packing_a_file_in_place_removes_no_record(project, ending):
    project.write("in/c.csv", "id,text\nc,1 from C\nd,1 from D\ne,1 from E\nf,1 from F\n")
    plain = project.write("in/b.csv", CSV)
    project.configure(source={"path": "in", "on_missing": "delete"})
    project.run()
    packed = project.write(f"in/b.csv{ending}", gzip.compress(CSV))
    # With the plain file still there, nothing is held back.
    project.write("in/c.csv", "id,text\nc,1 from C\nd,1 from D\ne,1 from E\n")
    assert project.run()["missing"] == 1
    plain.unlink()
    for _ in range(2):
        project.run()
        assert set(project.rows()) == set("abcde")
    packed.unlink()
    assert project.run()["missing"] == 2


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", gzip.compress(CSV), "a gzip file, not text. Unpack it, or end both its name and `source.path` in"),
        ("a.jsonl", zstd.compress(CSV), "`source.path` in .jsonl.zst."),
        ("a.json", bz2.compress(CSV), "a bzip2 file, not text. Unpack it."),
        ("a.csv", table("xlsx"), "end its name in .xlsx if it is a workbook"),
        ("a.csv.gz", gzip.compress(gzip.compress(CSV)), "a gzip file, not text. Unpack it."),
        ("a.csv.bz2", b"", "Unpack it: the only compressed files that are read are tables in .gz and .zst."),
        ("a.csv.zip", b"", "is a zip file. Unpack it"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_packed_file_that_is_not_read_is_named_for_what_it_is(refusal_of, name, content, said):
    assert said in refusal_of(name, content, encoding="latin-1")
