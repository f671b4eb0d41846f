"""All that a model is told, and so all that decides whether a stored row is stale."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self, cast

from extract.config.pipeline import Pipeline
from extract.errors import InputError
from extract.records import FieldPath, JsonObject, Rejected
from extract.schema.asking.derived import PartialSchema, SharedSchema
from extract.schema.asking.fill import FillSchema
from extract.schema.asking.item_list import ListPartSchema, ListSchema, as_rows
from extract.schema.layout import origin_columns
from extract.schema.loaders import load_schema
from extract.schema.validation import INSIDE_A_WORD, Labelled, Normaliser, Schema, read_gold
from extract.schema.versions import Baseline, Definition, hash_of
from extract.tasks import Scope


@dataclass(frozen=True, eq=False)
class Brief:
    schema: Schema
    instructions: str = ""
    # Each is one row's. Under `many`, the items of one list follow each other, and have the same origin.
    examples: tuple[Labelled, ...] = ()
    many: bool = False

    @classmethod
    def load(cls, pipeline: Pipeline) -> Self:
        return cls.of(load_schema(pipeline.schema_file), pipeline)

    @classmethod
    def of(cls, schema: Schema, pipeline: Pipeline, given: Sequence[Labelled] = ()) -> Self:
        """Make the brief for a loaded schema. `given` are the examples, where the pipeline names no file of them."""
        schema.layout = schema.layout.beside(pipeline.source.keep).matching(pipeline.match, schema.shape)
        schema.layout.check_names(
            [*pipeline.source.keep, *origin_columns(many=pipeline.many, is_a_kind=pipeline.is_a_kind)]
        )
        examples = given
        if pipeline.examples:
            examples = read_gold(Path(pipeline.examples), schema, many=pipeline.many, matched=pipeline.match)
        if pipeline.many:
            examples = [row for example in examples for row in as_rows(example)]
        for example in examples:
            verdict = None if example.gold is None else schema.validate(example.gold, example.text)
            if isinstance(verdict, Rejected):
                problems = "; ".join(map(str, verdict.problems))
                message = f"{example.origin} does not fit the schema: {problems}. Correct the example."
                # Such an example does little harm, and correcting it makes every row stale.
                if not all(INSIDE_A_WORD in problem.message for problem in verdict.problems):
                    raise InputError(message)
                logging.getLogger("extract").warning("%s", message)
        return cls(schema, pipeline.instructions.strip(), tuple(examples), pipeline.many)

    @cached_property
    def definition(self) -> Definition:
        # Fractions count as floats, since another spelling of a number would make each stored row stale.
        as_floats = Normaliser(None, keeps_digits=False).normalise
        examples = [
            (example.text, example.gold and as_floats(example.gold, self.schema.shape)) for example in self.examples
        ]
        return Definition(self.schema.document, self.schema.code, self.instructions, examples, self.schema.rules(), {})

    @property
    def fingerprint(self) -> str:
        return self.definition.fingerprint

    def count_from(self, baseline: Baseline) -> None:
        """Make `fingerprint` the one that this brief has in the database with that baseline."""
        if baseline != self.definition.baseline:
            vars(self)["definition"] = replace(self.definition, baseline=baseline)

    @cached_property
    def portable_fingerprint(self) -> str:
        """The fingerprint for a file, such as a learned model, which is the same with any database."""
        return hash_of([replace(self.definition, baseline={}).fingerprint])

    def is_as_when(self, fingerprint: str) -> bool:
        """Whether a file's fingerprint is this brief's. One from 2.0 is silent on the rules that count today."""
        if fingerprint in (self.portable_fingerprint, self.fingerprint):
            return True
        return not self.definition.baseline and fingerprint == replace(self.definition, rules={}).fingerprint

    def asking(self, scope: Scope) -> "Brief":
        """Return this brief, with the schema in which that scope is asked."""
        if self.many:
            return self._of_lists.asking(scope)
        if scope.fill:
            return self._derived(FillSchema, scope.fill).asking(replace(scope, fill=()))
        if scope.shared:
            return self._derived(SharedSchema)
        of_a_part = ListPartSchema if isinstance(self.schema, ListSchema) else PartialSchema
        return self if scope.is_whole or self.schema.purpose else self._derived(of_a_part, scope.choices)

    @cached_property
    def _of_lists(self) -> "Brief":
        schema = ListSchema(self.schema)
        return Brief(schema, self.instructions, schema.examples_from(self.examples))

    def filling(self, fields: tuple[FieldPath, ...]) -> FillSchema:
        return cast(FillSchema, self.asking(Scope(fill=fields)).schema)

    @cached_property
    def _derived(self) -> Callable[..., "Brief"]:
        @lru_cache(maxsize=64)
        def derived(kind: Callable[..., Schema], *arguments: object) -> Brief:
            schema, examples = kind(self.schema, *arguments), self.examples
            if isinstance(schema, FillSchema):
                examples = tuple(
                    replace(example, gold=example.gold and schema.asked_in(example.gold)) for example in examples
                )
            return Brief(schema, self.instructions, examples)

        return derived

    def answer_to(self, example: Labelled) -> JsonObject:
        """Return an example's answer as a model should give it: by alias, in the schema's order."""
        schema = self.schema.of_each_record or self.schema
        if example.gold is None:
            return {schema.no_match_key: True}
        keyed = Normaliser(None, by_alias=True).normalise(example.gold, schema.shape)
        return {field.key: keyed[field.key] for field in schema.shape.fields if field.key in keyed}
