"""How a model does on rows that were kept out of its training. Every row is held out once."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from extract.backends.learned.fields import PlainField
from extract.backends.learned.model import Reader
from extract.backends.learned.training import Training
from extract.records import Accepted, JsonObject
from extract.schema.validation import Pair, Schema, agree, stated_pairs


@dataclass(frozen=True)
class HeldOutRow:
    """One held-out row."""

    # 0 if the answer fails validation, since such an answer is never taken.
    confidence: float
    agrees: bool
    is_valid: bool
    pairs: list[Pair]


class CrossValidation:
    """Compares answers as they would be stored, after the schema's own validators."""

    def __init__(self, schema: Schema, fields: Sequence[PlainField], training: Training) -> None:
        self._schema = schema
        self._fields = fields
        self._training = training
        self._expected = [self._stored(each.label.gold, None)[0] for each in training.examples]

    def results(self, folds: Iterable[int]) -> list[HeldOutRow]:
        return [self._result(row, reader) for fold in folds for row, reader in self._training.held_out(fold)]

    def _result(self, row: int, reader: Reader) -> HeldOutRow:
        root, expected = self._schema.shape, self._expected[row]
        answer, confidence = reader.reading(root, self._fields)
        given, is_valid = self._stored(answer, self._training.examples[row].label.text)
        agrees = is_valid and agree(expected, given, root)
        return HeldOutRow(confidence * is_valid, agrees, is_valid, stated_pairs(expected, given, root))

    def _stored(self, answer: JsonObject | None, text: str | None) -> tuple[Accepted | None, bool]:
        if answer is None:
            return None, True
        verdict = self._schema.check(answer, text)
        return (verdict, True) if isinstance(verdict, Accepted) else (Accepted(answer, answer), False)


def mistakes_in(results: Iterable[HeldOutRow], ignored: Collection[str]) -> int:
    """The wrong values, but for those of the `ignored` fields."""
    inside = tuple(f"{name}." for name in ignored)
    return sum(not (pair.right or f"{pair.field}.".startswith(inside)) for each in results for pair in each.pairs)


def agreement_by_field(results: Sequence[HeldOutRow], fields: Sequence[PlainField]) -> dict[str, float | None]:
    """The share of the rows in which a field agrees, among those in which either side gives it a value."""
    stated, wrong = Counter[str](), Counter[str]()
    for result in results:
        stated.update({pair.field for pair in result.pairs})
        wrong.update({pair.field for pair in result.pairs if not pair.right})
    return {each.name: 1 - wrong[each.name] / stated[each.name] if stated[each.name] else None for each in fields}
