"""`extract run --ray`. Ray looks for an outside address when it starts, so it runs only where there is none."""

import sys
from importlib.util import find_spec

import pytest

from extract.runner.ray import cluster
from tests.support.isolation import can_isolate, run_isolated
from tests.support.needs import ROOT, need


@pytest.mark.model
@pytest.mark.program
def test_on_real_clusters():
    need(find_spec("ray"), "the `ray` extra")
    need(can_isolate(), "`unshare -n` and `ip`, to give Ray a network of its own")
    cases = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/runner/ray_cases.py"]
    ran = run_isolated(cases, cwd=ROOT, capture_output=True, text=True, timeout=900)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_without_ray_the_error_has_the_install_line(project, monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    assert "pip install 'ray>=" in project.run("--ray", "local", exit_code=2)["message"]


@pytest.mark.parametrize("address", ["", "head", "head:port", "head:99999", "http://head:8265", "head:6379/x"])
def test_an_address_of_the_wrong_form_is_bad_usage(project, address):
    need(find_spec("ray"), "the `ray` extra")
    assert "HOST:PORT" in project.run("--ray", address, "--dry-run", exit_code=2)["message"]


def test_no_cluster_is_joined_when_nothing_will_be_sent(project, monkeypatch):
    need(find_spec("ray"), "the `ray` extra")
    monkeypatch.setattr(cluster.RayExecutor, "on_cluster", lambda *_: pytest.fail("joined a cluster"))
    assert project.run("--ray", "local", "--dry-run")["estimate"]["records"] == 1
    project.run()
    assert project.run("--ray", "local")["unchanged"] == 1
