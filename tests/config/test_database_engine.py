"""Connections to a database: the URLs that services hand out, TLS, and being idle."""

import getpass
import os
import shutil
import socket
import ssl
import subprocess
import time
from uuid import uuid4

import pytest
import sqlalchemy as sa

from extract.errors import ConfigError
from tests.support.needs import need
from tests.support.project import Project, wait_until
from tests.support.provider import order_in

AUTHORITY = ssl.get_default_verify_paths().capath or "."


def checks_asked_by(query):
    from extract.config.mysql_options import split_options

    options = dict(sa.make_url(f"mysql://db/sales?{query}").query)
    others, arguments = split_options(options, ["connect_timeout", "unix_socket"], "database")
    if not (context := arguments.get("ssl")):
        return "no TLS" if arguments else others or "TLS if there is any"
    return "name" if context.check_hostname else "certificate" if context.verify_mode else "TLS"


@pytest.mark.parametrize(
    ("query", "checks"),
    [
        ("ssl-mode=DISABLED", "no TLS"),
        ("useSSL=false&verifyServerCertificate=false", "no TLS"),
        ("ssl_disabled=true", "no TLS"),
        ("ssl_disabled=false", "TLS if there is any"),
        ("sslMode=PREFERRED&reconnect=true", "TLS if there is any"),
        ("ssl-mode=REQUIRED", "TLS"),
        ("sslmode=require", "TLS"),
        ("ssl=true", "TLS"),
        ("tls=skip-verify", "TLS"),
        ("sslaccept=accept_invalid_certs&ssl_capath={}", "TLS"),
        ("ssl_capath={}&ssl_verify_cert=false", "TLS"),
        ("ssl_mode=verify_ca", "certificate"),
        ("ssl-mode=REQUIRED&ssl-capath={}", "certificate"),
        ("ssl_capath={}&ssl_check_hostname=false", "certificate"),
        ("ssl_capath={}&ssl_verify_identity=false", "certificate"),
        ("ssl_capath={}", "name"),
        ("ssl-mode=VERIFY_IDENTITY", "name"),
        ("sslaccept=strict", "name"),
        ("tls=true", "name"),
        ('ssl={{"rejectUnauthorized":true}}', "name"),
        ("ssl=true&ssl_verify_identity=1", "name"),
        ("connect-timeout=3&socket=/run/db", {"connect_timeout": "3", "unix_socket": "/run/db"}),
    ],
)
def test_each_drivers_words_for_tls_give_the_checks_that_they_mean(query, checks):
    assert checks_asked_by(query.format(AUTHORITY)) == checks


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("ssl-mode=always", "one of DISABLED, PREFERRED"),
        ("ssl=false&sslaccept=strict", "turns TLS off"),
        ("ssl-ca=absent.pem", "No such file"),
        ("conect_timeout=3", "Did you mean `connect_timeout`"),
    ],
)
def test_an_option_that_cannot_be_followed_is_refused(query, cause):
    with pytest.raises(ConfigError, match=cause):
        checks_asked_by(query)


@pytest.mark.server
@pytest.mark.parametrize("option", ["flavour=mild", "connect_timeout=soon", "connect_timeout=0"])
def test_a_wrong_option_in_a_mysql_url_gives_no_traceback(tmp_path, provider, new_mysql, option):
    url = new_mysql()
    project = Project(tmp_path, provider.url, f"{url}&{option}")
    assert "`database`" in project.run(exit_code=2)["message"]
    project.configure(database=url, source={"path": None, "url": f"{url}&{option}", "query": "SELECT 'x' AS text"})
    assert "`source.url`" in project.run(exit_code=2)["message"]


@pytest.fixture(scope="module")
def tls_server(tmp_path_factory):
    """A MariaDB that takes only TLS, with a certificate for localhost. Gives its port and the certificate's file."""
    program = need(shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin"), "MariaDB's server")
    folder = tmp_path_factory.mktemp("tls")
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    made_out = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, *made_out]
    subprocess.run([need(shutil.which("openssl"), "openssl"), *request], check=True, capture_output=True)
    (folder / "data/sales").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"user": getpass.getuser(), "datadir": folder / "data", "socket": "db.sock", "port": port}
    options |= {"bind-address": "127.0.0.1", "ssl-cert": certificate, "ssl-key": key, "innodb-log-file-size": "4M"}
    flags = ["--skip-grant-tables", "--require-secure-transport", "--debug-no-sync", "--innodb-flush-method=nosync"]
    command = [program, "--no-defaults", *flags, *(f"--{name}={value}" for name, value in options.items())]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until((folder / "data/db.sock").exists)
            yield port, certificate
        finally:
            server.kill()


@pytest.mark.server
@pytest.mark.parametrize(
    ("host", "query", "is_trusted"),
    [
        ("127.0.0.1", "ssl-mode=REQUIRED", True),
        ("127.0.0.1", "ssl=true", True),
        ("127.0.0.1", "ssl-mode=VERIFY_CA&ssl-ca={}", True),
        ("localhost", "ssl_ca={}&ssl_verify_identity=true", True),
        ("localhost", "sslaccept=strict&sslcert={}", True),
        ("127.0.0.1", "ssl_ca={}&ssl_verify_identity=true", False),
        ("localhost", "sslaccept=strict", False),
    ],
)
def test_a_mysql_url_connects_over_tls_with_the_checks_that_it_asks_for(project, tls_server, host, query, is_trusted):
    port, certificate = tls_server
    url = f"mysql://root@{host}:{port}/sales?{query.format(certificate)}"
    source = {"path": None, "url": url, "query": "SELECT 'a' AS id, '2 from Acme' AS text"}
    # The cases share one server, where a table belongs to the pipeline that made it.
    project.configure(database=url, source=source, table=f"orders_{uuid4().hex}")
    if is_trusted:
        project.run()
        assert project.column("qty") == {"a": 2}
    else:
        assert "its certificate is not trusted" in project.run(exit_code=1)["message"]


def test_a_mysql_url_that_requires_tls_never_goes_without(tmp_path, provider, new_mysql):
    url = new_mysql()
    project = Project(tmp_path, provider.url, url)
    if [row["Value"] for row in project.sql("SHOW VARIABLES LIKE 'have_ssl'")] != ["DISABLED"]:
        pytest.skip("needs a server that has no TLS")
    project.configure(database=url.replace("ssl_disabled=true", "ssl-mode=REQUIRED"))
    assert "SSL is required" in project.run(exit_code=1)["message"]


@pytest.mark.kills
@pytest.mark.parametrize("new_database", ["postgres", "mysql"], indirect=True)
def test_a_servers_limit_on_idle_sessions_does_not_end_a_run(db_project, provider):
    url = db_project.database
    limited = url.replace("options=", "options=-cidle_session_timeout%3D1000%20")
    db_project.configure(database=f"{url}&init_command=SET wait_timeout%3D1" if limited == url else limited)
    provider.script = lambda seen: time.sleep(2) or order_in(seen)
    assert db_project.run()["accepted"] == 1


@pytest.mark.parametrize("new_database", ["postgres", "mysql"], indirect=True)
def test_the_connections_to_the_database_and_to_a_source_are_kept_alive(db_project):
    first_probes = []

    def look(connection):
        driver = connection.connection.driver_connection
        with socket.socket(fileno=os.dup(getattr(driver, "_sock", driver).fileno())) as connected:
            is_on = connected.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
            first_probes.append(is_on and connected.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE))

    db_project.configure(source={"path": None, "url": db_project.database, "query": "SELECT '2 from Acme' AS text"})
    sa.event.listen(sa.Engine, "engine_connect", look)
    try:
        db_project.run()
    finally:
        sa.event.remove(sa.Engine, "engine_connect", look)
    assert len(first_probes) > 1
    assert set(first_probes) == {30}
