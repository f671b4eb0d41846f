"""A model from its file, for today's schema."""

from pathlib import Path

from extract.backends.learned.encoder import NAME, Encoder
from extract.backends.learned.fields import plain_fields
from extract.backends.learned.model import Reader, Reading
from extract.backends.learned.model_file import read_model
from extract.backends.learned.prepared import Words, with_vectors
from extract.errors import ModelUnavailable
from extract.schema.asking import Brief
from extract.text import excerpt


class LoadedModel:
    """The constructor and `load_encoder` raise ModelUnavailable if the model cannot serve."""

    def __init__(self, path: Path, brief: Brief) -> None:
        schema = brief.schema
        file = read_model(path)
        self._model, self.facts, self.id = file.model, file.facts, file.id
        self._root = schema.shape
        self._fields = list(plain_fields(schema.shape))
        self._encoder: Encoder | None = None
        if changes := self.facts.changes_in(self._fields):
            raise ModelUnavailable(f"the schema has changed since it was learned ({excerpt(', '.join(changes), 200)})")
        if not self.facts.was_taught_as(brief):
            what = "instructions, examples or descriptions" if self.facts.told else "schema, instructions or examples"
            raise ModelUnavailable(f"the {what} have changed since it was learned, and it would answer by the old ones")
        if names := [f"`{each.name}`" for each in self._fields if each.name in self.facts.unlearnable]:
            raise ModelUnavailable(f"it could not learn {excerpt(', '.join(names), 200)}")

    def load_encoder(self) -> None:
        if self.facts.encoder:
            self._encoder = Encoder()
            if self._encoder.checksum != self.facts.encoder:
                raise ModelUnavailable(f"the encoder {NAME} is not the one that it was learned with")

    def read(self, text: str) -> Reading:
        if not (words := Words(text)):
            return Reading(None, 0)
        prepared = self._model.vocabulary.prepare(words)
        if self._encoder:
            each_word = any(len(tagger.weights.vectors) for tagger in self._model.taggers)
            prepared = with_vectors(prepared, self._encoder, each_word=each_word)
        return Reader(self._model, prepared).reading(self._root, self._fields)
