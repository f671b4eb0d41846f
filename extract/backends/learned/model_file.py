"""A learned model as a file: a zip of model.json and arrays of numbers. Nothing in it is ever run."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field
from scipy.sparse import csr_array

from extract.backends.learned import MODEL_ENTRY, encoder
from extract.backends.learned.classifier import Classifier
from extract.backends.learned.fields import PlainField
from extract.backends.learned.linear import Weights
from extract.backends.learned.model import LearnedModel, Question
from extract.backends.learned.prepared import Vocabulary
from extract.backends.learned.tagger import TaggedField, Tagger
from extract.errors import ModelUnavailable
from extract.records import FieldPath, dotted
from extract.schema.asking import Brief
from extract.schema.layout import TypeNode
from extract.schema.versions import hash_of
from extract.text import digest, dump_json, parse_json

FORMAT = 1
_MOST_BYTES = 500_000_000
_ARRAYS = ("values", "labels", "rows", "vectors", "extra")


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

    def changes_in(self, fields: Sequence[PlainField]) -> list[str]:
        """The changes that keep the model from serving these fields. Removing a field is no such change."""
        return [
            f"`{field.name}` {'has another type or other choices' if field.name in self.fields else 'is new'}"
            for field in fields
            if self.fields.get(field.name) != field.signature
        ]

    def was_taught_as(self, brief: Brief) -> bool:
        """Whether its teacher was told what this task tells. New rules do not count, since validation holds them."""
        if self.told is None:
            return brief.is_as_when(self.fingerprint)
        return what_is_told(brief).items() <= self.told.items()


def what_is_told(brief: Brief) -> dict[str, str]:
    """Hashes of the words that say what a right answer is: by each field's dotted name, and under "" the rest."""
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


@dataclass(frozen=True)
class ModelFile:
    model: LearnedModel
    facts: Facts
    # A hash of its bytes.
    id: str


def write_model(path: Path, model: LearnedModel, facts: Facts) -> None:
    contents = _Contents(
        facts=facts,
        taggers=[list(each.fields) for each in model.taggers],
        questions=[question for question, _ in model.questions],
        has_relevance=model.relevance is not None,
        word_features=list(model.vocabulary.of_words),
        text_features=list(model.vocabulary.of_texts),
    )
    classifiers = [*(each for _, each in model.questions), *filter(None, [model.relevance])]
    all_weights = [each.weights for each in model.taggers] + [each.weights for each in classifiers]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(MODEL_ENTRY, "w") as file:
            file.write(dump_json(contents.model_dump()).encode())
        for number, weights in enumerate(all_weights):
            features = weights.features
            arrays = features.data, features.indices, features.indptr, weights.vectors, weights.extra
            for name, array in zip(_ARRAYS, arrays, strict=True):
                with archive.open(f"{number}/{name}.npy", "w") as file:
                    np.save(file, array, allow_pickle=False)


def read_model(path: Path) -> ModelFile:
    """Raises ModelUnavailable."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError("too large")
        content = path.read_bytes()
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(each.file_size for each in archive.infolist()) > _MOST_BYTES:
                raise ValueError("too large")
            described = parse_json(archive.read(MODEL_ENTRY).decode())
            if described["format"] != FORMAT:
                raise ModelUnavailable(
                    f"its file has format {int(described['format'])}, and this release reads {FORMAT}"
                )
            contents = _Contents.model_validate(described)
            return ModelFile(_model_of(contents, archive), contents.facts, digest(content))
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
    shapes = [(len(words), tags := 2 * len(each) + 1, tags) for each in contents.taggers]
    shapes += [(len(texts), len(each.options), 1) for each in contents.questions]
    shapes += [(len(texts), 2, 1)] * contents.has_relevance
    sizes = (0, encoder.SIZE) if contents.facts.encoder else (0,)
    weights: Iterator[Weights] = (_weights(archive, number, *shape, sizes) for number, shape in enumerate(shapes))
    return LearnedModel(
        Vocabulary(*({name: number for number, name in enumerate(each)} for each in (words, texts))),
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
    fits = extra.shape == (extra_rows, labels) and vectors.shape in [(each, labels) for each in vector_sizes]
    if not (fits and labels and all((np.abs(each) < 300).all() for each in (values, vectors, extra))):
        raise ValueError("the weights do not fit the model")
    return Weights(matrix, vectors, extra)
