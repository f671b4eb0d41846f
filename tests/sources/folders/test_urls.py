"""Sources behind a URL. S3's client looks for outside addresses, so it runs only where there is none."""

import gzip
import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem
from hypothesis import example, given, settings
from hypothesis import strategies as st

from extract.config.pipeline import SourceSettings
from extract.errors import InputError
from extract.sources.folders.listing import Listing, read_with
from tests.support.isolation import can_isolate, run_isolated
from tests.support.needs import ROOT, need


@pytest.mark.program
def test_the_bucket_cases_pass_against_an_s3_server():
    need(all(map(find_spec, ("s3fs", "moto", "flask", "flask_cors"))), "the `s3` extra, and moto with its server")
    need(can_isolate(), "`unshare -n` and `ip`, to give S3's client a network of its own")
    cases = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/sources/folders/bucket_cases.py"]
    ran = run_isolated(cases, cwd=ROOT, capture_output=True, text=True, timeout=900)
    assert ran.returncode == 0, ran.stdout + ran.stderr


@pytest.fixture
def memory(monkeypatch):
    """fsspec's own driver for memory:// URLs, which walks its folders as SFTP's does."""
    monkeypatch.setattr(MemoryFileSystem, "store", {})
    monkeypatch.setattr(MemoryFileSystem, "pseudo_dirs", [""])
    return MemoryFileSystem()


FOLDERS = st.lists(st.sampled_from(["a", "b [1]", ".git", "d.csv"]), max_size=2)
FILES = st.sampled_from(["a.txt", "b.CSV", "c.csv.gz", "c.CSV.GZ", ".e.txt", "~$f.xlsx", "g.svg"])
STEPS = st.sampled_from(["a", "b [1]", "*", "**", "[ab]*", "?", ".git", "*.csv", "*.csv.gz", "?.t?t", "a.txt"])


@pytest.mark.exhaustive
@settings(max_examples=150)
@example(files=[([".git"], "g.svg")], steps=[".git", "a.txt", "**"])
@given(st.lists(st.tuples(FOLDERS, FILES), min_size=4, max_size=12), st.lists(STEPS, max_size=3))
def test_a_url_covers_the_files_that_the_same_local_path_does(memory, files, steps):
    def listed(path):
        try:
            listing = Listing(source := SourceSettings(path=path), read_with(source))
        except InputError:
            return [], []
        return listing.names, listing.left_out

    memory.store.clear()
    with tempfile.TemporaryDirectory() as folder:
        for folders, name in files:
            Path(folder, *folders).mkdir(parents=True, exist_ok=True)
            Path(folder, *folders, name).touch()
            memory.pipe("/".join(["/box", *folders, name]), b"")
        assert listed("/".join(["memory://box", *steps])) == listed("/".join([folder, *steps]))


def test_a_folder_that_cannot_be_listed_is_not_taken_for_empty(project, memory, monkeypatch):
    for day in (1, 2):
        memory.pipe(f"/box/day{day}/a.txt", f"{day} from Acme".encode())
    project.configure(source={"path": "memory://box"})
    project.run()
    assert project.column("qty") == {"day1/a.txt": 1, "day2/a.txt": 2}
    listed = MemoryFileSystem.ls

    def failing(self, path, **options):
        if "day2" in path:
            raise TimeoutError
        return listed(self, path, **options)

    monkeypatch.setattr(MemoryFileSystem, "ls", failing)
    assert "Cannot read memory://box/: TimeoutError" in project.run(exit_code=2)["message"]


def test_a_file_url_and_a_variable_are_the_local_folder(project, monkeypatch):
    folder = project.write("my in/day/a.txt", "2 from Acme").parent.parent
    monkeypatch.setenv("INBOX", str(folder))
    for path, requests in ((folder.as_uri(), 1), (f"file://localhost{folder}/**/*", 0), ("${INBOX}", 0)):
        project.configure(source={"path": path})
        assert project.run("--input", "my in/day")["requests"] == requests
        assert project.run()["unchanged"] == 1
        assert "as input" in project.cli("export", project.file, "-o", "my in/a.csv", exit_code=2).stderr
    assert list(project.rows()) == ["day/a.txt"]


@pytest.mark.parametrize("path", ["memory://box/${STAGE}", "memory://box/${STAGE}/*.txt", "${STAGE}in", "${STAGE}"])
@pytest.mark.parametrize("value", ["", " "])
def test_an_empty_variable_does_not_widen_the_path(project, refusal_of, memory, monkeypatch, path, value):
    memory.pipe("/box/a.txt", b"2 from Acme")
    project.write("in/a.txt", "2 from Acme")
    monkeypatch.setenv("STAGE", value)
    assert "`source.path` uses ${STAGE}, and that variable is empty" in refusal_of(path)


@pytest.mark.parametrize(
    ("name", "packings", "encoding"),
    [("a.csv.gz", 1, "gzip"), ("a.csv.gz", 2, "gzip"), ("a.csv.gz", 1, "identity"), ("a.csv", 1, "gzip")],
)
def test_a_web_servers_content_encoding_makes_no_difference(texts_of, name, packings, encoding):
    body = b"id,text\na,2 from Acme\n"
    for _ in range(packings):
        body = gzip.compress(body)

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("Content-Encoding", encoding)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            assert texts_of(f"http://127.0.0.1:{server.server_port}/{name}?v=1") == {"a": "2 from Acme"}
        finally:
            server.shutdown()


def test_a_command_that_reads_no_url_needs_none_of_its_variables(project):
    project.configure(source={"path": "s3://${UNSET_BUCKET}/in"})
    assert "`source.path` uses ${UNSET_BUCKET}" in project.run(exit_code=2)["message"]
    assert project.run("--input", "input.csv")["accepted"] == 1
    project.cli("export", project.file, "-o", "rows.csv")
    assert "not a URL" in project.cli("export", project.file, "-o", "s3://box/rows.csv", exit_code=2).stderr


@pytest.mark.parametrize(
    ("url", "fix"),
    [
        ("s3://KEYID:hunter2@box/in", "set AWS_ACCESS_KEY_ID"),
        ("s3://KEYID:hunter2/x+y@box/in", "set AWS_ACCESS_KEY_ID"),
        ("s3://box/a.csv?X-Amz-Signature=hunter2", "has parameters"),
        ("nowhere://me:12/hunter2@host/in", "Write a password as ${NAME}"),
        ("nowhere://me:x@hunter2/y@host/in", "Write a password as ${NAME}"),
        ("nowhere://me:hunter2#@host/in", "Write a password as ${NAME}"),
        ("zip://*.csv::s3://KEYID:hunter2@box/a.zip", "no `::` chain"),
        ("postgresql://me:hunter2@db/helpdesk", "give `source.url`"),
        ("memory://me:hunter2@box/in", "no file or folder at memory://me@box/in"),
    ],
)
def test_a_url_that_cannot_be_read_gives_the_fix_and_not_its_secret(project, url, fix):
    said = project.run("--input", url, exit_code=2)
    assert fix in said["message"]
    assert "hunter2" not in json.dumps(said)


@pytest.mark.parametrize(
    ("scheme", "module", "line"),
    [
        ("s3", "s3fs", "pip install 's3fs>="),
        ("gs", "gcsfs", "pip install gcsfs"),
        ("sftp", "paramiko", "install paramiko"),
    ],
)
def test_a_missing_driver_gives_its_install_line(refusal_of, monkeypatch, scheme, module, line):
    assert scheme not in fsspec.registry
    monkeypatch.setitem(sys.modules, module, None)
    assert line in refusal_of(f"{scheme}://box/in")


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["in/a.csv", "in/a.jsonl"])
def test_a_run_over_a_local_table_imports_no_other_readers_code(project, name):
    project.write(name, "id,text\na,2 from Acme\n" if name.endswith(".csv") else '{"id": "a", "text": "2 from Acme"}')
    project.configure(source={"path": "in"})
    code = "import extract, sys; extract.run(sys.argv[1]); print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", code, project.file], capture_output=True, text=True, check=True)
    heavy = {"fsspec", "lxml", "polars", "pyarrow", "extract.sources.documents", "extract.sources.tables.excel"}
    assert (heavy.intersection(ran.stdout.split()), list(project.rows())) == (set(), ["a"])
