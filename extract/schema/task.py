"""All that a model is told, and so all that decides whether a stored row is stale."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from extract.errors import InputError
from extract.pipeline import Pipeline
from extract.records import JsonObject, Rejected
from extract.schema.base import Schema
from extract.schema.fingerprint import fingerprint
from extract.schema.gold import Labelled, read_gold
from extract.schema.load import load_schema
from extract.schema.normalise import Normaliser


@dataclass(frozen=True)
class Task:
    schema: Schema
    instructions: str = ""
    examples: tuple[Labelled, ...] = ()

    @classmethod
    def load(cls, pipeline: Pipeline) -> Self:
        schema = load_schema(pipeline.schema_file)
        schema.layout.check_names(pipeline.source.keep)
        examples = read_gold(Path(pipeline.examples), schema) if pipeline.examples else []
        for example in examples:
            verdict = None if example.gold is None else schema.check(example.gold, example.text)
            if isinstance(verdict, Rejected):
                problems = "; ".join(map(str, verdict.problems))
                raise InputError(f"{example.origin} does not fit the schema: {problems}. Correct the example.")
        return cls(schema, pipeline.instructions.strip(), tuple(examples))

    @cached_property
    def fingerprint(self) -> str:
        examples = [(example.text, example.gold) for example in self.examples]
        return fingerprint(self.schema.root, self.schema.validator_code, self.instructions, examples)

    def answer_to(self, example: Labelled) -> JsonObject:
        """An example's answer as a model should give it: by alias, in the schema's order."""
        if example.gold is None:
            return {self.schema.no_match_key: True}
        keyed = Normaliser(None, by_alias=True).normalise(example.gold, self.schema.root)
        return {field.key: keyed[field.key] for field in self.schema.root.fields if field.key in keyed}
