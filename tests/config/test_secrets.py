"""No key or password is printed or stored, and no value is changed to hide one. Every secret here is made up."""

import html
import json
import logging
import socket
from base64 import b64encode, urlsafe_b64encode
from hashlib import blake2b
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extract.config import secrets
from tests.support.batch_api import batch_provider
from tests.support.project import orders
from tests.support.wire import Http, Says, error

provider = pytest.fixture(batch_provider)
SECRET = "hunter2pass"
KEY = "sk-hunter/2+pass=&word"
LOOK_UP = """
class Order(BaseModel):
    vendor: str

@lookup(retries=0)
def find(name: str) -> str:
    {body}
"""


@pytest.fixture
def closed():
    """The address of a port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def all_that_is_written(project, summary):
    project.cli("report", project.file, "-o", "report.html")
    project.cli("rejects", "export", project.file, "-o", "rejects.csv")
    printed = [project.cli("status", project.file, *flags).output for flags in ([], ["--json"])]
    files = [(project.folder / name).read_text() for name in ("report.html", "rejects.csv")]
    return "\n".join([str(summary), project.dump(), *printed, *files])


def look_up(project, provider, body, answer):
    project.schema(LOOK_UP.format(body=body))
    provider.script = lambda seen: (
        {"vendor": answer(*seen.results.values())} if seen.results else Says(calls=[("find", {"name": "n"})])
    )
    project.run()
    return project.column("vendor")["a"]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("place", ["header", "path", "query", "database", "key"])
def test_a_value_is_stored_whole_though_it_holds_a_variables_text(project, provider, monkeypatch, place):
    monkeypatch.setenv("TEAM", "Northwind")
    settings = {
        "header": {"model": {"headers": {"X-Team": "${TEAM}"}}},
        "path": {"model": {"base_url": provider.url.replace("/v1", "/${TEAM}/v1")}},
        "query": {"model": {"base_url": provider.url + "?team=${TEAM}"}},
        "database": {"database": "${TEAM}.db"},
        "key": {"model": {"api_key_env": "TEAM"}},
    }
    project.configure(**settings[place])
    assert look_up(project, provider, 'return "Northwind Traders"', lambda got: got["result"]) == "Northwind Traders"
    assert ("***" in project.cli("show", project.file, "a").output) == (place == "key")


def test_a_look_ups_error_keeps_its_words_and_loses_the_key_in_its_url(project, provider, monkeypatch):
    monkeypatch.setenv("TEAM", "Northwind")
    project.configure(model={"headers": {"X-Team": "${TEAM}"}})
    body = f"""raise LookupError("Northwind is not at 'https://crm.test/find?zz={SECRET}'.")"""
    said = look_up(project, provider, body, lambda got: got["message"])
    assert said == "LookupError: Northwind is not at 'https://crm.test/find?***'."


@pytest.mark.parametrize("raised", ["ValueError(os.environ['OPENAI_API_KEY'])", "OSError('mysql://me:other2pass@db')"])
def test_try_prints_no_secret_from_a_validators_error(project, monkeypatch, raised):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    project.schema(f"""
        import os

        class Order(BaseModel):
            vendor: str

            @field_validator("vendor")
            def known(cls, vendor):
                raise {raised}
    """)
    said = project.cli("try", project.file, exit_code=None).output
    assert ("***" in said, "2pass" in said) == (True, False)


def test_a_key_in_place_of_its_variables_name_is_not_printed(project):
    project.configure(model={"api_key_env": "gsk_abcd1234efgh5678ijkl"})
    summary = project.run(exit_code=1)
    assert ("`model.api_key_env`" in summary["message"], "abcd1234" in str(summary)) == (True, False)


def test_a_validators_complaint_is_stored_without_the_key(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    project.schema("""
        import os

        class Order(BaseModel):
            vendor: str

            @field_validator("vendor")
            def known(cls, vendor):
                raise ValueError(f"refused with {os.environ['OPENAI_API_KEY']}")
    """)
    written = all_that_is_written(project, project.run())
    assert ("refused with ***" in written, SECRET in written) == (True, False)


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("key", ["database", "source"])
@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me@corp:hunter2pass@{at}/x",
        "postgresql://me:hunter 2pass@{at}/x",
        "postgresql://me:hunter/2pass?@{at}/x",
        "postgresql://me@{at}/x?sslpassword=hunter2pass",
        "postgresql://me@{at}/x?password=a@hunter2pass",
        "postgresql://me@{at}/x?sslmode=require;password=hunter2pass",
        "postgresql://me:a@{at}/hunter2pass@{at}/x",
        "postgresql://me:hunter2pass/x",
        "${{SERVER}}/x?password=hunter2pass",
    ],
)
def test_a_databases_password_is_never_printed(project, closed, monkeypatch, key, url):
    pytest.importorskip("psycopg")
    monkeypatch.setenv("SERVER", f"postgresql://me@{closed}")
    # Wherever a parser takes the host to be, the driver connects only here.
    monkeypatch.setenv("PGHOSTADDR", "127.0.0.1")
    monkeypatch.setenv("PGPORT", closed.partition(":")[2])
    url = url.format(at=closed)
    project.configure(**{key: url if key == "database" else {"path": None, "url": url, "query": "SELECT 1"}})
    summary = project.run(exit_code=1 if key == "database" and not url.endswith(":hunter2pass/x") else 2)
    assert "hunter" not in str(summary)
    assert "2pass" not in str(summary)


def test_a_working_databases_password_is_in_no_hint(project, new_postgres):
    url = new_postgres().replace("postgres@", "postgres:hunter 2pass@") + f"&sslpassword={SECRET}"
    for command in ("status", "run", "status"):
        output = project.cli(command, project.file, "--database", url).output
        assert ("postgres:***@127.0.0.1" in output, "2pass" in output) == (True, False)
    misplaced = url.partition("?")[0] + ";password=swordfish"
    assert "swordfish" not in project.cli("run", project.file, "--database", misplaced, exit_code=1).output


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "url",
    [
        "http://{at}/v1?subscription-key=hunter2pass",
        "http://{at}/v1?api-version=1&access_token=hunter2pass",
        "http://{at}/v1?zz=hunter2pass",
        "http://hunter2pass@{at}/v1",
        "http://me@corp:hunter2pass@{at}/v1",
        "http://{at}/hunter2pass0123456789/v1",
    ],
)
def test_an_endpoint_is_shown_and_stored_by_its_safe_parts(project, provider, url):
    at = provider.url.split("/")[2]
    project.configure(model={"base_url": url.format(at=at)})
    provider.handle = lambda method, path, headers, content: error(401, f"No access to {path}")
    summary = [project.run(*flags, exit_code=1) for flags in ([], ["--batch"])]
    assert at in summary[0]["message"]
    assert at in summary[1]["message"]
    assert SECRET not in all_that_is_written(project, summary)


@pytest.mark.exhaustive
def test_a_batch_stores_and_logs_no_key_of_its_url(project, provider, caplog):
    caplog.set_level(logging.INFO)
    project.configure(model={"base_url": f"{provider.url}?subscription-key={SECRET}"})
    project.records(orders(3))
    written = all_that_is_written(project, project.run("--batch"))
    assert "/v1/batches" in caplog.text
    assert SECRET not in written + caplog.text
    provider.finish()
    assert project.run("--batch")["accepted"] == 2


def test_a_batch_knows_its_endpoint_by_the_same_hash_in_every_release(project, provider):
    url = provider.url.replace("://", f"://me:{SECRET}@")
    project.configure(model={"base_url": f"{url}/?zz=1"})
    project.records(orders(3))
    project.run("--batch")
    assert blake2b(url.encode(), digest_size=16).hexdigest() in project.dump()


@pytest.mark.parametrize(
    "url", ["hunter2pass", "me:hunter2pass@{at}/v1", "http://me:a/hunter2pass@{at}/v1", "ftp://{at}?zz=hunter2pass"]
)
def test_a_bad_base_url_is_not_quoted_whole(project, closed, url):
    summary = project.run("--base-url", url.format(at=closed), exit_code=2)
    assert ("is not a URL" in summary["message"], SECRET in str(summary)) == (True, False)


def test_a_url_where_a_path_belongs_is_not_quoted_whole(project, closed):
    url = f"https://me:{SECRET}@{closed}/x.csv?sig={SECRET}"
    assert SECRET not in str(project.run("--input", url, exit_code=2))
    project.configure(examples=url)
    assert SECRET not in str(project.run(exit_code=2))


ECHOES = {
    "json": lambda text: json.dumps(text).replace("/", "\\/").replace("&", "\\u0026"),
    "json twice": lambda text: json.dumps(json.dumps(text).replace("/", "\\/").replace("+", "\\u002B")),
    "percent": lambda text: quote(text, safe=""),
    "form": lambda text: quote(quote_plus(text)),
    "html": lambda text: html.escape(text).replace("/", "&#x2F;"),
    "base64": lambda text: b64encode(text.encode()).decode(),
}


@pytest.mark.exhaustive
@pytest.mark.parametrize("form", ECHOES)
def test_an_echoed_key_is_struck_however_it_is_spelt(project, provider, monkeypatch, form):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    echo = ECHOES[form](f"Bearer {KEY}")
    provider.replies(Http(500, f"Got {echo}"), Says(f"You sent {echo}"))
    written = all_that_is_written(project, project.run())
    assert "Got " in written
    assert "You sent " in written
    assert (echo[12:24] if form == "base64" else "hunter") not in written


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("password", [SECRET, "abc", "h%C3%BCnter%402"])
def test_an_echoed_basic_login_is_struck(project, provider, password):
    project.configure(model={"base_url": provider.url.replace("://", f"://me:{password}@")})
    provider.script = lambda seen: error(401, f"Refused Authorization: {seen.headers['authorization']}")
    summary = project.run(exit_code=1)
    assert "Authorization: Basic ***" in summary["message"]
    assert provider.requests[0].headers["authorization"][6:] not in all_that_is_written(project, summary)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "settings",
    [
        {"headers": {"Cookie": f"theme=dark; sid={SECRET}"}},
        {"headers": {"X-Gateway": SECRET}},
        {"headers": {"X-Gateway": "team ${GATE}"}},
        {"headers": {"Authorization": "Basic " + b64encode(f"me:{SECRET}".encode()).decode()}},
        {"headers": {"X-Config": json.dumps({"api_key": SECRET, "retry": 3})}},
        {"extra_body": {"upstream": {"api_key": SECRET}}},
        {"extra_body": {"sources": [{"headers": {"Authorization": f"Bearer {SECRET}"}}]}},
    ],
)
def test_a_secret_that_a_fallback_sends_beside_its_key_is_struck(project, provider, monkeypatch, settings):
    monkeypatch.setenv("GATE", SECRET)
    project.configure(fallback=[{"name": "second", "base_url": provider.url, **settings}])
    provider.script = lambda seen: error(401, f"Unknown {SECRET}") if seen.body["model"] == "second" else {"qty": "?"}
    written = all_that_is_written(project, project.run(exit_code=1))
    assert ("Unknown ***" in written, SECRET in written) == (True, False)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("proxy", ["http://me:{secret}@{at}", "me:{secret}@{at}", "http://me:a/{secret}@{at}"])
def test_a_proxys_password_is_not_shown(project, provider, monkeypatch, proxy):
    monkeypatch.setenv("http_proxy", proxy.format(secret=SECRET, at=provider.url.split("/")[2]))
    monkeypatch.setenv("no_proxy", "")
    provider.handle = lambda method, path, headers, content: error(401, f"No {headers.get('proxy-authorization')}")
    is_broken = "a/" in proxy
    summary = project.run(exit_code=2 if is_broken else 1)
    assert ("http_proxy" if is_broken else "No Basic ***") in summary["message"]
    assert SECRET not in str(summary)


@pytest.mark.exhaustive
def test_the_http_clients_own_error_does_not_show_the_query(project, provider):
    project.configure(model={"base_url": f"{provider.url}?zz=hunt"})
    provider.replies(lambda handler: handler.wfile.write(b"no HTTP\r\n\r\n"), {"vendor": "Acme", "qty": 2})
    written = all_that_is_written(project, project.run())
    assert ("/chat/completions?***" in written, "hunt" in written) == (True, False)


@pytest.mark.parametrize(
    ("query", "exit_code"),
    [(f"subscription-key={SECRET}", 2), ("sig=abc", 2), ("key=${KEY}", 0), ("api-version=1&team=sales", 0)],
)
def test_a_new_pipeline_file_gets_no_key(project, provider, query, exit_code):
    project.cli("schema", "new", "receipts", "--base-url", f"{provider.url}?{query}", exit_code=exit_code)
    assert (project.folder / "pipelines/receipts.toml").exists() == (not exit_code)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://me@corp:pass word@db:5432/x", "postgresql://me@corp:***@db:5432/x"),
        ("postgresql://me:${PW}@[::1]/x?sslmode=require&sslpassword=${SSL}", None),
        ("postgresql:///x?host=/var/run/postgresql&password=a", "postgresql:///x?host=/var/run/postgresql&***"),
        ("mssql://db/x;pwd=a/b", "mssql://db/x***"),
        ("https://me:a@gateway/v1?code=a&api-version=1#b", "https://***:***@gateway/v1?api-version=1&***"),
        ("https://gateway/3f2b8c1e-77aa-4bcd-9e10-5a6b7c8d9e0f/v1", "https://gateway/***/v1"),
        ("https://gateway/openai/deployments/gpt-4o-mini-2024-07-18", None),
        ("sqlite:////home/me@corp/date=1/my rows.db", None),
        ("/srv/host=db password=a", "/srv/***"),
        ("${DATABASE_URL}", None),
    ],
)
def test_a_masked_url_keeps_only_its_safe_parts(url, shown):
    assert secrets.masked(url) == secrets.masked(secrets.masked(url)) == (shown or url)


@given(st.lists(st.text("@:/?#&=; %[]'\n", max_size=2), min_size=2, max_size=5), st.booleans())
def test_a_masked_url_shows_no_piece_of_its_password(marks, in_the_query):
    password = "Z".join(marks)
    assert "Z" not in secrets.masked(
        f"postgresql://me@db/x?password={password}" if in_the_query else f"postgresql://me:{password}@db/x"
    )


@pytest.mark.exhaustive
@given(st.text(min_size=6, max_size=12), st.integers(0, 2))
def test_any_secret_is_struck_in_each_form(secret, before):
    secrets._secrets.clear()
    secrets.remember(secret)
    for echo in (secret, json.dumps(secret)[1:-1], quote_plus(secret), html.escape(secret)):
        assert "***" in secrets.strike(f"<{echo}>")
    assert "***" in secrets.strike(urlsafe_b64encode(b"x" * before + secret.encode() + b"y").decode())
