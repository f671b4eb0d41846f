"""Sources in a bucket and on the web. test_urls.py starts this file in a network of its own."""

import gzip
import io
import json
import os
import signal
import socket
import threading

import polars as pl
import pytest
from werkzeug import Response

import extract
from extract.sources.folders.remote import bucket as bucket_module
from extract.sources.reading import limits
from tests.support.bucket import BucketServer, refusal
from tests.support.documents import mail, mailbox, pdf, workbook
from tests.support.project import wait_until

TABLE = "id,text\n" + "".join(f"r{n},{n} from Acme\n" for n in range(1, 31))


@pytest.fixture(scope="module")
def server():
    started = BucketServer()
    yield started
    started.close()


@pytest.fixture
def bucket(server, project, monkeypatch):
    """An empty one, whose folder `in` is the project's source."""
    server.new_bucket()
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.endpoint)
    project.configure(source={"path": f"{server.url}/in"})
    return server


def on_fetch(bucket, key, action):
    bucket.before = lambda request: request.method == "GET" and bucket.key_of(request) == key and action(request)


def contents(project):
    return {id: (row["vendor"], row["qty"]) for id, row in project.rows().items()}


def test_a_folder_gives_the_local_rows_and_is_neither_fetched_nor_paid_for_twice(project, bucket):
    parquet = io.BytesIO()
    pl.DataFrame({"id": ["p"], "text": ["6 from Acme"]}).write_parquet(parquet)
    files = {
        "a.txt": "1 from Acme",
        "2026/größe [1] +%20#.pdf": pdf("2 from Acme"),
        "2026/b.eml": bytes(mail("3 from Acme")),
        "box.mbox": mailbox(mail("4 from Acme", headers={"Message-ID": "<4@acme.example>"})),
        "book.xlsx": workbook([["id", "text"], ["x", "5 from Acme"]]),
        "part.parquet": parquet.getvalue(),
        "empty.csv": "",
    }
    for name, content in (files | {".hidden/a.txt": "9 from Acme", "logo.svg": "<svg/>"}).items():
        project.write(f"in/{name}", content)
        bucket.put(f"in/{name}", content)
    for other in ("in/", "in/2026/", "in/2026_$folder$", "in/scan.pdf/", "inbox/a.txt"):
        bucket.put(other, "")
    first = project.run()
    assert (first["accepted"], first["ignored_files"]) == (6, 1)
    assert bucket.asked_for() == sorted(f"in/{name}" for name in files if files[name])
    assert (project.run()["unchanged"], bucket.asked_for(None)) == (6, [])

    from_the_bucket = contents(project)
    os.remove("extract.db")
    project.configure(source={"path": "in"})
    project.run()
    assert contents(project) == from_the_bucket
    project.configure(source={"path": f"{bucket.url}/in/"})
    moved = project.run()
    assert (moved["unchanged"], moved["requests"], moved["stale"]) == (6, 0, 0)


def test_a_gzipped_table_gives_the_local_rows_and_is_fetched_once(project, bucket, monkeypatch):
    monkeypatch.setattr(bucket_module, "_BLOCK_BYTES", 100)
    monkeypatch.setenv("BUCKET", bucket.name)
    bucket.put("in/a.csv.gz", packed := gzip.compress(TABLE.encode()))
    project.configure(source={"path": "s3://${BUCKET}/in/*.csv.gz"})
    project.run()
    assert contents(project) == {f"r{n}": ("Acme", n) for n in range(1, 31)}
    assert len(bucket.asked_for()) == -(-len(packed) // 100) > 1
    bucket.put("in/a.csv.gz", packed)
    assert (project.run()["unchanged"], bucket.asked_for(None)) == (30, [])
    assert project.run("--input", project.write("a.csv", TABLE))["unchanged"] == 30


def test_a_parquet_files_unused_columns_are_not_fetched(project, bucket, monkeypatch):
    monkeypatch.setattr(bucket_module, "_BLOCK_BYTES", 50_000)
    columns = {"id": ["a"], "scan": [os.urandom(2_000_000)], "text": ["2 from Acme"]}
    pl.DataFrame(columns).write_parquet(parquet := io.BytesIO(), statistics=False)
    bucket.put("in/a.parquet", parquet.getvalue())
    project.run()
    assert project.column("qty") == {"a": 2}
    assert 1 < len(bucket.asked_for()) < 5


def test_a_second_run_in_one_process_sees_what_is_new(project, bucket):
    project.configure(source={"path": f"{bucket.url}/in/*.txt"})
    for name in ("a", "b"):
        bucket.put(f"in/{name}.txt", "1 from Acme")
    extract.run(project.file)
    bucket.asked_for()
    bucket.put("in/b.txt", "2 from Acme")
    bucket.put("in/c.txt", "3 from Acme")
    extract.run(project.file)
    assert bucket.asked_for() == ["in/b.txt", "in/c.txt"]
    assert project.column("qty") == {"a.txt": 1, "b.txt": 2, "c.txt": 3}


def test_a_deleted_object_is_missing_and_one_that_is_denied_is_not(project, bucket):
    project.configure(source={"on_missing": "delete", "on_bad_file": "skip"})
    for name in "abc":
        bucket.put(f"in/{name}.txt", "1 from Acme")
    project.run()
    bucket.put("in/a.txt", "2 from Acme")
    on_fetch(bucket, "in/a.txt", lambda request: refusal(403, "AccessDenied"))
    assert project.run(exit_code=3)["missing"] == 0
    bucket.delete("in/a.txt")
    assert (project.run()["missing"], list(project.rows())) == (1, ["b.txt", "c.txt"])


def test_input_below_the_pipelines_own_url_keeps_the_ids(project, bucket):
    project.configure(source={"path": f"{bucket.url}/in [1]/**/*.txt"})
    for day in (1, 2):
        bucket.put(f"in [1]/day{day}/a.txt", f"{day} from Acme")
    reached = (f"{bucket.url}/in [1]/day1", f"s3a://{bucket.name}/in [1]/day2/a.txt", f"{bucket.url}/in*/d*")
    assert [project.run("--input", path)["requests"] for path in reached] == [1, 1, 0]
    assert project.column("qty") == {"day1/a.txt": 1, "day2/a.txt": 2}


def test_odd_keys_are_names_like_any_other(project, bucket):
    names = ["../up.txt", "./here.txt", "/slash.txt", "a//b.txt", "a::b?.txt", " a@b.txt"]
    for number, name in enumerate(names):
        bucket.put(f"in/{name}", f"{number} from Acme")
    project.run()
    assert project.column("qty") == {name.strip(): number for number, name in enumerate(names)}


def test_try_fetches_only_what_it_shows_and_export_asks_nothing(project, bucket):
    for name in "abc":
        bucket.put(f"in/{name}.txt", "2 from Acme")
    assert "2 from Acme" in project.cli("try", project.file, "--id", "b.txt").stdout
    assert bucket.asked_for() == ["in/b.txt"]
    project.run()
    bucket.requests.clear()
    project.cli("export", project.file, "-o", "rows.csv")
    assert bucket.requests == []


def test_objects_are_fetched_side_by_side(project, bucket):
    together = threading.Barrier(8, timeout=30)
    for number in range(8):
        bucket.put(f"in/{number}.txt", "2 from Acme")

    def wait_for_the_others(request):
        if request.method == "GET" and bucket.key_of(request):
            together.wait()

    bucket.before = wait_for_the_others
    assert project.run("--dry-run")["read"] == 8


def test_an_empty_folder_is_told_from_a_missing_one(project, bucket):
    def message(url):
        return project.run("--input", url, exit_code=2)["message"]

    assert project.run("--input", bucket.url)["read"] == 0
    assert f"There is no file or folder at {bucket.url}/in" in message(f"{bucket.url}/in")
    assert "bucket does not exist" in message("s3://no-such-bucket/in/*.csv")
    bucket.put("in/.keep", "")
    assert project.run()["read"] == project.run("--input", f"{bucket.url}/in/day*/*.csv")["read"] == 0
    assert "There is no file or folder at" in message(f"{bucket.url}/in/a.csv")


def test_a_proxys_page_is_no_empty_bucket(project, bucket):
    bucket.before = lambda request: Response("<html>Back soon</html>")
    assert "not a bucket's listing" in project.run("--input", f"{bucket.url}/*.csv", exit_code=2)["message"]


def test_the_rights_to_one_folder_or_object_are_enough(project, bucket):
    bucket.put("in/.keep", "")
    bucket.put("one/a.txt", "2 from Acme")

    def check_rights(request):
        if bucket.key_of(request) != "one/a.txt" and not request.args.get("prefix", "").startswith("in/"):
            return refusal(403, "AccessDenied")
        return None

    bucket.before = check_rights
    assert project.run("--input", f"{bucket.url}/in/day*/*.csv")["read"] == 0
    assert project.run("--input", f"{bucket.url}/one/a.txt")["accepted"] == 1
    assert "s3:ListBucket" in project.run("--input", f"{bucket.url}/one", exit_code=2)["message"]


def test_missing_keys_and_a_missing_server_are_named(project, bucket, monkeypatch):
    with socket.socket() as closed, monkeypatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "Could not connect to the endpoint" in project.run(exit_code=2)["message"]
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "Set AWS_ACCESS_KEY_ID" in project.run(exit_code=2)["message"]


@pytest.mark.parametrize("name", ["b.txt", "b.mbox", "b.parquet"])
def test_an_outage_stops_the_run_and_skips_or_rejects_nothing(project, provider, bucket, name):
    project.configure(source={"on_bad_file": "skip"})
    for file in ("a.txt", name):
        bucket.put(f"in/{file}", "2 from Acme")
    on_fetch(bucket, f"in/{name}", lambda request: refusal(501, "Down" + os.environ["AWS_SECRET_ACCESS_KEY"]))
    message = project.run(exit_code=2)["message"]
    assert message.startswith(f"Cannot read {bucket.url}/in/{name}: ")
    assert "Down***" in message
    assert not provider.requests


def test_a_denied_object_is_a_bad_file_and_no_reject(project, bucket):
    for name in "ab":
        bucket.put(f"in/{name}.txt", "2 from Acme")
    on_fetch(bucket, "in/a.txt", lambda request: refusal(403, "AccessDenied"))
    assert "s3:GetObject" in project.run(exit_code=2)["message"]
    project.configure(source={"on_bad_file": "skip"})
    assert project.run(exit_code=3)["ignored_files"] == 1
    assert (list(project.rows()), project.rejects()) == (["b.txt"], {})


@pytest.mark.parametrize(
    ("name", "later"), [("a.txt", "3 from Acme"), ("a.txt", None), ("a.csv", TABLE.upper()), ("a.csv", "id,text\n")]
)
def test_nothing_is_taken_from_an_object_that_changes_or_vanishes(project, bucket, monkeypatch, name, later):
    monkeypatch.setattr(bucket_module, "_BLOCK_BYTES", 300)
    bucket.put(key := f"in/{name}", TABLE if name == "a.csv" else "2 from Acme")
    bucket.put("in/b.txt", "1 from Acme")

    def change(request):
        if name == "a.txt" or request.range.ranges[0][0]:
            bucket.put(key, later) if later else bucket.delete(key)

    on_fetch(bucket, key, change)
    summary = project.run()
    assert f"{bucket.url}/{key} changed while it was read" in summary["stderr"]
    assert (summary["ignored_files"], list(project.rows()), project.rejects()) == (1, ["b.txt"], {})


def test_an_object_over_its_limit_is_not_fetched(project, bucket, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 20)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 30)
    project.configure(source={"on_bad_file": "skip"})
    for name in ("a.pdf", "b.xlsx"):
        bucket.put(f"in/{name}", "x" * 31)
    assert "b.xlsx unpacks to over 30 bytes" in project.run(exit_code=3)["message"]
    assert "over 20 bytes" in json.dumps(project.rejects()["a.pdf"], default=str)
    assert bucket.asked_for(None) == []


@pytest.mark.parametrize(("stop", "exit_code"), [(signal.SIGKILL, -9), (signal.SIGTERM, 143)])
def test_a_run_that_is_ended_in_a_download_leaves_nothing_on_disk(project, bucket, tmp_path, stop, exit_code):
    bucket.put("in/a.xlsx", bytes(5_000_000))
    asked, ended = threading.Event(), threading.Event()

    def hang(request):
        if request.range.ranges[0][0]:
            asked.set()
            ended.wait(60)

    on_fetch(bucket, "in/a.xlsx", hang)
    (scratch := tmp_path / "scratch").mkdir()
    process = project.start(env=os.environ | {"TMPDIR": str(scratch)})
    wait_until(asked.is_set)
    process.send_signal(stop)
    _, said = process.communicate(timeout=60)
    ended.set()
    assert (process.returncode, said.count("did not stop"), list(scratch.iterdir())) == (exit_code, 0, [])


def test_a_web_address_is_one_file_and_its_secrets_never_show(project, bucket, monkeypatch):
    monkeypatch.setenv("WEB_PASSWORD", "open/sesame")
    status = 200

    def serve(request):
        assert (request.authorization.password, request.query_string) == ("open/sesame", b"sig=signed%2Fby-us")
        # With no length, and whole whatever range is asked for.
        return Response(iter([gzip.compress(TABLE.encode())]), status, {"ETag": "1"})

    bucket.before = serve
    url = bucket.endpoint.replace("//", "//me:${WEB_PASSWORD}@") + f"/{bucket.name}/a.csv.gz?sig=signed%2Fby-us"
    project.configure(source={"path": url})
    assert project.run()["accepted"] == 30
    assert project.run()["unchanged"] == 30
    for status in (404, 503):
        said = json.dumps(project.run(exit_code=2))
        assert f"answered with status {status}" in said
        assert "sesame" not in said + project.dump()
        assert "by-us" not in said + project.dump()
