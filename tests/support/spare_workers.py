"""Keeps a run's reading processes for later runs, since starting one takes longer than most of their work."""

import os
import sys
from copy import copy
from threading import Lock

from extract.sources.reading.worker import Worker

_MOST = 3
_start, _stream, _close = Worker._start, Worker.stream, Worker.close
_spares = []
_lock = Lock()


def reuse_workers(monkeypatch):
    monkeypatch.setattr(Worker, "_start", _start_unless_one_is_spare)
    monkeypatch.setattr(Worker, "stream", _stream_and_note_its_end)
    monkeypatch.setattr(Worker, "close", _close_unless_it_can_be_kept)


def _start_unless_one_is_spare(worker):
    environment = os.environ | {"PYTEST_CURRENT_TEST": ""}
    worker.setting = os.getpid(), worker._megabytes, worker._seconds, worker._descriptors, environment, sys.path[:]
    if spare := _take_spare(worker.setting):
        worker._process, worker._connection, worker._answers = spare._process, spare._connection, spare._answers
        # A file may be given by a relative path, and each test has a folder of its own.
        list(_stream(worker, "os:chdir", os.getcwd()))
    else:
        _start(worker)


def _take_spare(setting):
    with _lock:
        for spare in reversed(_spares):
            if spare.setting == setting and spare._process.poll() is None:
                _spares.remove(spare)
                return spare
    return None


def _stream_and_note_its_end(worker, *call):
    worker.ended_well = False
    yield from _stream(worker, *call)
    worker.ended_well = True


def _close_unless_it_can_be_kept(worker):
    if not (worker._process and worker.ended_well) or worker._descriptors:
        return _close(worker)
    with _lock:
        _spares.append(copy(worker))
        worker._process = None
        if len(_spares) > _MOST:
            _close(_spares.pop(0))
    return None
