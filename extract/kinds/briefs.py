"""What each store of an inbox is asked in."""

from pathlib import Path

from extract.config.pipeline import OTHER, Pipeline
from extract.kinds.goal import dividing_brief
from extract.schema.asking import Brief
from extract.schema.layout import TableLayout
from extract.schema.validation import Schema


def briefs_of(pipeline: Pipeline) -> dict[str, Brief]:
    """Return each store's brief by its name: a pipeline's own, or that of its inbox, each kind and `other`."""
    if not pipeline.kinds:
        return {pipeline.table: Brief.load(pipeline)}
    root = pipeline.root
    briefs = {kind.table: Brief.load(kind) for kind in root.tables}
    dividing = dividing_brief({kind: brief.schema for kind, brief in briefs.items()}, root.instructions)
    no_fields = Schema(Path(), OTHER, {"type": "object", "properties": {}}, TableLayout((), ()))
    return {root.table: dividing, **briefs, root.kind(OTHER).table: Brief(no_fields)}
