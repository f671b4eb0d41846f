"""A learned model: its taggers and classifiers, what they make of a text together, and its file.

The file is a zip of model.json and arrays of numbers. Nothing in it is ever run.
"""

import io
import math
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from scipy.sparse import csr_array

from extract.backends.learned import MODEL_ENTRY, encoder
from extract.backends.learned.fields import PlainField, answer_from
from extract.backends.learned.linear import Classification, Classifier, Weights
from extract.backends.learned.prepared import Prepared, Vocabulary
from extract.backends.learned.tagger import Placed, TaggedField, Tagger, Tagging
from extract.errors import ModelUnavailable
from extract.grounding import TextIndex
from extract.records import FieldPath, JsonObject, dotted
from extract.schema.asking import Brief
from extract.schema.layout import TypeNode
from extract.schema.versions import hash_of
from extract.text import digest, dump_json, excerpt, parse_json

# By each field's dotted name: its one value, or a list's items.
Values = Mapping[str, list[Any]]
FORMAT = 1
_MOST_BYTES = 500_000_000
_ARRAYS = ("values", "labels", "rows", "vectors", "extra")


@dataclass(frozen=True)
class Question:
    """Which of its options a field holds."""

    field: str
    # The values that the rows had. None stands for no value, in a field that is no list.
    options: Sequence[Any]
    is_list: bool

    def options_in(self, values: Values) -> set[int]:
        """Return the numbers of the options that the field holds. A value that no training row had is left out."""
        held = values.get(self.field) or [None] * (not self.is_list)
        return {self._numbers[key] for key in map(dump_json, held) if key in self._numbers}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {dump_json(option): number for number, option in enumerate(self.options)}


@dataclass(frozen=True)
class LearnedModel:
    vocabulary: Vocabulary
    taggers: Sequence[Tagger]
    questions: Sequence[tuple[Question, Classifier]]
    # Its class 1 is a text with something to extract. Absent if every text had something.
    relevance: Classifier | None


class Reading(NamedTuple):
    # None where there is nothing to extract.
    answer: JsonObject | None
    # The model's own probability that all of it is right.
    confidence: float


class Reader:
    """What a model makes of one text, which has at least one word."""

    def __init__(self, model: LearnedModel, text: Prepared) -> None:
        self._model = model
        self._words = text.words
        self._index = TextIndex(text.words.text)
        relevance = model.relevance and Classification(model.relevance, text.of_text)
        self._relevance = [relevance.log_probability([label]) for label in (0, 1)] if relevance else [-math.inf, 0]
        self._taggings = [Tagging(tagger, text) for tagger in model.taggers]
        self._options = [
            (question, Classification(classifier, text.of_text)) for question, classifier in model.questions
        ]

    def reading(self, root: TypeNode, fields: Sequence[PlainField]) -> Reading:
        if self._relevance[0] > self._relevance[1]:
            return Reading(None, math.exp(self._relevance[0]))
        values: dict[str, list[Any]] = {}
        certainty = 0.0
        for tagging in self._taggings:
            found, of_spellings = tagging.best()
            values |= found
            certainty += of_spellings
        for question, choice in self._options:
            values[question.field] = [
                option for number in choice.best() if (option := question.options[number]) is not None
            ]
        placed = self._placed(values)
        is_placed = all(places for tagger in placed for field in tagger for places in field)
        confidence = math.exp(certainty + self._log_probability(values, placed)) if is_placed else 0.0
        return Reading(answer_from(root, values, fields), confidence)

    def log_probability(self, values: Values) -> float:
        """Return how likely the model finds another answer. A value that is not in the text counts neither way."""
        return self._log_probability(values, self._placed(values))

    def _placed(self, values: Values) -> list[Placed]:
        return [
            [self._words.places_of_all(values.get(field.name, ()), field.kind, self._index) for field in tagger.fields]
            for tagger in self._model.taggers
        ]

    def _log_probability(self, values: Values, placed: Sequence[Placed]) -> float:
        of_choices = sum(choice.log_probability(question.options_in(values)) for question, choice in self._options)
        return self._relevance[1] + of_choices + sum(map(Tagging.log_probability, self._taggings, placed))


class Facts(BaseModel):
    """What a model was trained for, and how it did on rows that it was not trained on."""

    # Each field's `signature`, by its name.
    fields: dict[str, str]
    unlearnable: list[str]
    fingerprint: str
    # As `what_is_told` gives it. Files from release 2.0 lack it.
    told: dict[str, str] | None = None
    # The SHA-256 of the encoder's weights, if it uses them.
    encoder: str | None
    target: float = Field(gt=0, lt=1)
    # The least confidence at which it takes a record, if any reaches the target, and the share that it then takes.
    threshold: float | None = Field(gt=0)
    share: float = Field(ge=0, le=1)

    def require_fit(self, brief: Brief, fields: Sequence[PlainField]) -> None:
        """Raise ModelUnavailable unless the model can serve this brief and these fields.

        It still can after a field is removed, and after a new rule, since validation holds that.
        """
        changes = [
            f"`{field.name}` {'has another type or other choices' if field.name in self.fields else 'is new'}"
            for field in fields
            if self.fields.get(field.name) != field.signature
        ]
        if changes:
            raise ModelUnavailable(f"the schema has changed since it was learned ({excerpt(', '.join(changes), 200)})")
        if not (what_is_told(brief).items() <= self.told.items() if self.told else brief.is_as_when(self.fingerprint)):
            what = "instructions, examples or descriptions" if self.told else "schema, instructions or examples"
            raise ModelUnavailable(f"the {what} have changed since it was learned, and it would answer by the old ones")
        if names := [f"`{field.name}`" for field in fields if field.name in self.unlearnable]:
            raise ModelUnavailable(f"it could not learn {excerpt(', '.join(names), 200)}")


def what_is_told(brief: Brief) -> dict[str, str]:
    """Hash the words that say what a right answer is: by each field's dotted name, and under "" the rest."""
    examples = brief.definition.version.fields

    def of_fields(node: TypeNode, parent: FieldPath) -> Iterator[tuple[str, str]]:
        for field in node.fields:
            if version := examples.get(path := (*parent, field.name)):
                described = [field.description, *(inner.schema.get("description", "") for inner in field.union.nodes)]
                yield dotted(path), hash_of([" ".join(described).split(), version.examples])
                yield from of_fields(field.model, path) if field.model else ()

    texts = [(example.text, example.gold is None) for example in brief.examples]
    rest = hash_of([brief.schema.description.split(), brief.instructions.split(), texts])
    return {"": rest, **dict(of_fields(brief.schema.shape, ()))}


class _Contents(BaseModel):
    format: int = FORMAT
    facts: Facts
    taggers: list[list[TaggedField]]
    questions: list[Question]
    has_relevance: bool
    word_features: list[str]
    text_features: list[str]


def write_model(path: Path, model: LearnedModel, facts: Facts) -> None:
    contents = _Contents(
        facts=facts,
        taggers=[list(tagger.fields) for tagger in model.taggers],
        questions=[question for question, _ in model.questions],
        has_relevance=model.relevance is not None,
        word_features=list(model.vocabulary.of_words),
        text_features=list(model.vocabulary.of_texts),
    )
    classifiers = [*(classifier for _, classifier in model.questions), *filter(None, [model.relevance])]
    all_weights = [tagger.weights for tagger in model.taggers] + [classifier.weights for classifier in classifiers]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(MODEL_ENTRY, "w") as file:
            file.write(dump_json(contents.model_dump()).encode())
        for number, weights in enumerate(all_weights):
            features = weights.features
            arrays = features.data, features.indices, features.indptr, weights.vectors, weights.extra
            for name, array in zip(_ARRAYS, arrays, strict=True):
                with archive.open(f"{number}/{name}.npy", "w") as file:
                    np.save(file, array, allow_pickle=False)


def read_model(path: Path) -> tuple[LearnedModel, Facts, str]:
    """Return the model, its facts and a hash of the file's bytes. Raises ModelUnavailable."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError("too large")
        content = path.read_bytes()
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise ValueError("too large")
            described = parse_json(archive.read(MODEL_ENTRY).decode())
            if described["format"] != FORMAT:
                raise ModelUnavailable(
                    f"its file has format {int(described['format'])}, and this release reads {FORMAT}"
                )
            contents = _Contents.model_validate(described)
            return _model_of(contents, archive), contents.facts, digest(content)
    except ModelUnavailable:
        raise
    except Exception as error:
        # The zip, JSON and array readers each have many errors of their own.
        cause = error.strerror if isinstance(error, OSError) else None
        raise ModelUnavailable(
            f"{path} cannot be read ({cause})" if cause else f"{path} is damaged, or is no file from `extract learn`"
        ) from None


def _model_of(contents: _Contents, archive: zipfile.ZipFile) -> LearnedModel:
    words, texts = contents.word_features, contents.text_features
    shapes = [(len(words), tags := 2 * len(fields) + 1, tags) for fields in contents.taggers]
    shapes += [(len(texts), len(question.options), 1) for question in contents.questions]
    shapes += [(len(texts), 2, 1)] * contents.has_relevance
    sizes = (0, encoder.SIZE) if contents.facts.encoder else (0,)
    weights: Iterator[Weights] = (_weights(archive, number, *shape, sizes) for number, shape in enumerate(shapes))
    return LearnedModel(
        Vocabulary(*({name: number for number, name in enumerate(names)} for names in (words, texts))),
        [Tagger(fields, next(weights)) for fields in contents.taggers],
        [(question, Classifier(next(weights), question.is_list)) for question in contents.questions],
        Classifier(next(weights)) if contents.has_relevance else None,
    )


def _weights(
    archive: zipfile.ZipFile, number: int, features: int, labels: int, extra_rows: int, vector_sizes: Sequence[int]
) -> Weights:
    arrays = [np.load(io.BytesIO(archive.read(f"{number}/{name}.npy")), allow_pickle=False) for name in _ARRAYS]
    values, columns, rows, vectors, extra = arrays
    matrix = csr_array((values, columns, rows), (features, labels))
    # SciPy trusts the positions in a sparse matrix, and would read past its end.
    matrix.check_format(full_check=True)
    fits = extra.shape == (extra_rows, labels) and vectors.shape in [(size, labels) for size in vector_sizes]
    if not (fits and labels and all((np.abs(array) < 300).all() for array in (values, vectors, extra))):
        raise ValueError("the weights do not fit the model")
    return Weights(matrix, vectors, extra)
