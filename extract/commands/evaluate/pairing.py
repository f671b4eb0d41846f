"""Which of a model's items is scored against which of a label's, whatever their order."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import zip_longest

from extract.records import Accepted
from extract.schema.layout import TypeNode
from extract.schema.validation import stated_pairs

# Each value of an item, with its field and how often the item has had it so far.
_Facts = frozenset[Hashable]
# A value that would bring more pairs than about this many is too common to tell items apart, and is not followed.
_MOST_PAIRS = 100_000


def paired(expected: Sequence[Accepted], given: Sequence[Accepted], root: TypeNode) -> list[tuple[int | None, ...]]:
    """Return the positions of an expected item and of its partner. Either is None where the other is left over.

    Equal items pair first, and then those that share the most values. Any others pair in order, and score nothing.
    """
    wanted, found = ({at: _facts(item, root) for at, item in enumerate(side)} for side in (expected, given))
    pairs: list[tuple[int | None, ...]] = []

    def pair(one: int, other: int) -> None:
        if one in wanted and other in found:
            pairs.append((one, other))
            del wanted[one], found[other]

    alike = defaultdict[_Facts, list[int]](list)
    for other, facts in found.items():
        alike[facts].append(other)
    for one, facts in list(wanted.items()):
        if alike[facts]:
            pair(one, alike[facts].pop())
    for _, _, one, other in sorted(_candidates(wanted, found)):
        pair(one, other)
    return [*pairs, *zip_longest(wanted, found)]


def _facts(item: Accepted, root: TypeNode) -> _Facts:
    times = Counter((pair.field, pair.meaning) for pair in stated_pairs(item, None, root))
    return frozenset((value, nth) for value, count in times.items() for nth in range(count))


def _candidates(wanted: dict[int, _Facts], found: dict[int, _Facts]) -> list[tuple[int, int, int, int]]:
    """Return the pairs that share a value, each after two numbers that sort the most alike first."""
    holders = defaultdict[Hashable, list[int]](list)
    for other, facts in found.items():
        for fact in facts:
            holders[fact].append(other)
    most = max(1, _MOST_PAIRS // (len(wanted) or 1))
    return [
        (-len(facts & found[other]), len(facts | found[other]), one, other)
        for one, facts in wanted.items()
        for other in {other for fact in facts if len(holders[fact]) <= most for other in holders[fact]}
    ]
