"""A network with nothing but loopback, and Ray clusters inside it."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

_HEAD = """
import sys, ray
context = ray.init("local", num_cpus=int(sys.argv[1]), include_dashboard=False, object_store_memory=100_000_000)
print(context.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray then takes the loopback address, and looks for no other.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "HF_HUB_OFFLINE": "1",
    # Made up. With keys at hand and this switch, S3's client asks no metadata service for any.
    "AWS_ACCESS_KEY_ID": "made-up-key-id",
    "AWS_SECRET_ACCESS_KEY": "made-up-secret-key",
    "AWS_EC2_METADATA_DISABLED": "true",
}
_NOT_INHERITED = re.compile("^(PYTEST|RAY|AWS|FSSPEC)_|_proxy$", re.IGNORECASE)


def run_isolated(command, **options):
    """`subprocess.run` in a network namespace of its own, with a home for the files that Ray leaves."""
    wrapper = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    models = {"HF_HOME": str(Path.home() / ".cache/huggingface")}
    inherited = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.search(name)}
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        environment = models | inherited | _SETTINGS | {"HOME": home, "RAY_TMPDIR": home}
        return subprocess.run([*wrapper, *command], env=environment, **options)


def can_isolate():
    return shutil.which("unshare") and run_isolated(["true"], capture_output=True).returncode == 0


def is_isolated():
    only_loopback = [name for _, name in socket.if_nameindex()] == ["lo"]
    return only_loopback and _SETTINGS.items() <= os.environ.items()


@contextmanager
def ray_cluster(cpus):
    """The address of a cluster of one node. It ends with its standard input, and so with this process."""
    assert is_isolated()
    command = [sys.executable, "-c", _HEAD, str(cpus)]
    with subprocess.Popen(command, cwd=Path.home(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as head:
        address = head.stdout.readline().strip()
        assert address, "Ray did not start"
        yield address
