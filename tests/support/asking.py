"""Asking a project's model about one text, with no command and no database. It is for large tables of replies."""

import asyncio

from extract import Pipeline
from extract.backends.base import AttemptLog
from extract.runner.model_chain import ModelChain
from extract.schema.asking.brief import Brief
from extract.stop_signal import StopSignal
from extract.tasks import WHOLE, Job, Task


def ask(project, *texts):
    """The backend's verdict on each text, in turn. A stop of the run is raised."""
    pipeline = Pipeline.load(project.file)
    backend = ModelChain(Brief.load(pipeline), pipeline.models, pipeline.run, StopSignal()).first.backend

    async def verdicts():
        await backend.open()
        try:
            items = (Task(Job.of(text, text), pipeline.model.name, WHOLE, text) for text in texts)
            return [await backend.answer(item, AttemptLog(lambda _: None)) for item in items]
        finally:
            await backend.close()

    return asyncio.run(verdicts())
