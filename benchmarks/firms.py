# ruff: noqa: SIM905
"""An invented register of firms, and their names as documents would give them."""

import random
from collections.abc import Callable, Iterator
from itertools import accumulate

_STARTS = "b br c ch cl d dr f fr g gr h j k kr l m n p pr r s sch sh st t tr v w z".split()
_VOWELS = "a a a e e e i i o o u ai au ea ei ie ou ü é".split()
_ENDS = ["", "", "", "", *"ck l ld ll m n n nd ng r r rt s s t tz".split()]
_ENDINGS = ["", "", "", *"berg er ez field ford ini mann ov ski son ton".split()]
_TRADES = {
    **{"International": "Intl", "Services": "Svcs", "Holdings": "Hldgs", "Manufacturing": "Mfg", "Trading": "Trdg"},
    **{"Engineering": "Eng", "Technologies": "Tech", "Construction": "Constr", "Associates": "Assoc", "Group": "Grp"},
    **{"Management": "Mgmt", "Systems": "Sys", "Industries": "Ind", "Logistics": "Log", "Electrical": "Elec"},
}
_FORMS = {"Ltd": "Limited", "Inc.": "Incorporated", "GmbH": "GmbH & Co. KG", "LLC": "L.L.C", "Corp.": "Corporation"}


def register(size: int, chance: random.Random) -> Iterator[tuple[str, str]]:
    """Names and cities. A few surnames are very common, and so some names stand in hundreds of cities."""
    surname, city = _words(size // 4 + 10, chance), _words(size // 200 + 10, chance)
    trades, forms = list(_TRADES), list(_FORMS)

    def name() -> str:
        partners = chance.choice([" ", " & ", "-"]).join(surname() for _ in range(chance.choice([1, 2, 2])))
        return " ".join([partners, *chance.sample(trades, chance.choice([0, 1, 1, 2])), chance.choice(forms)])

    return ((name(), city()) for _ in range(size))


def _words(count: int, chance: random.Random) -> Callable[[], str]:
    """A function that draws from so many words, by Zipf's law. The commonest is about as common as Smith."""

    def word() -> str:
        parts = (_STARTS, _VOWELS, _ENDS) * chance.choice([1, 2, 2])
        return "".join(map(chance.choice, (*parts, _ENDINGS))).title()

    words, weights = [word() for _ in range(count)], list(accumulate(1 / (rank + 10) for rank in range(count)))
    return lambda: chance.choices(words, cum_weights=weights)[0]


def _mistyped(text: str, chance: random.Random) -> str:
    at, letter = chance.randrange(len(text) - 1), chance.choice("aeilnorst")
    return text[:at] + chance.choice([text[at + 1], letter + text[at + 1], text[at + 1] + text[at]]) + text[at + 2 :]


# Each takes a name's words and the city.
VARIANTS: dict[str, Callable[[list[str], str, random.Random], str]] = {
    "a typing error": lambda words, city, chance: _mistyped(" ".join(words), chance),
    "abbreviated": lambda words, city, chance: " ".join((_TRADES | _FORMS).get(word, word) for word in words),
    "no legal form": lambda words, city, chance: " ".join(words[:-1]).upper(),
    "another order": lambda words, city, chance: " ".join(reversed(words)),
    "with its city": lambda words, city, chance: " ".join([*words[:-1], city]),
}
