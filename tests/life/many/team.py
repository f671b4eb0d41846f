"""The files and the endpoint of a team whose pipeline has `many = true`.

A text is written as its lines, such as "A1 B2 A1". The letter says which item a line is, and the digit which edit.
"""

import re
from random import Random
from string import ascii_uppercase
from typing import NamedTuple

from tests.life.team import LIST_FIELDS, Team, as_sent, items_of

# What a model can do wrong with a line. It gives an invalid value every time, or only until it is told so. It leaves
# the line out every time, or only where it is first asked for a whole list.
INVALID, SLIP, CUT_OFF, OVERLOOKED = "invalid", "slip", "cut off", "overlooked"
LAYOUTS = {
    "table": "{day}  {code}  {qty} units  {city}  {town}  {parts}\n",
    "cards": "Code: {code}\nQuantity: {qty} units\nDay: {day}\nRoute: {city} to {town}\nWith: {parts}\n\n",
    "prose": "On {day} we sent {code}, {qty} units in all, from {city} to {town}, with {parts}. ",
}
_TOP, _END = "Orders of the week", "That is all."


def values_of(line):
    """The right value for each name that a field can have. `place` is a label, which no text spells."""
    letter, number = line[0], ascii_uppercase.index(line[0]) + 1
    return {
        "code": f"SKU-{letter}{700 + number}",
        "day": f"2026-03-{number:02d}",
        "qty": 100 + 10 * number + int(line[1]),
        "city": f"{letter}ville",
        "town": f"{letter}bury",
        "place": "north",
    } | dict.fromkeys(LIST_FIELDS, items_of(letter)[:2])


def letter_in(code):
    return code.partition("SKU-")[2][:1]


class ManyTeam(Team):
    def __init__(self, folder, base_url, database, layout):
        super().__init__(folder, base_url, database)
        self.layout = layout
        self.configure(many=True)

    def text_of(self, lines):
        written = (
            LAYOUTS[self.layout].format(**values, parts=" and ".join(values["items"]))
            for values in map(values_of, lines.split())
        )
        return f"{_TOP}\n\n{''.join(written)}\n{_END}\n"


class Sale(NamedTuple):
    """One request: the lines that it showed, and whether it asked for only some fields."""

    lines: str
    is_a_fill: bool


class ManyEndpoint:
    """The scripted model of one night, which gives items in random order. `troubles` are by a line's letter.

    After `stop_after` requests, `stop` is called in place of an answer.
    """

    def __init__(self, night, troubles, stop_after=None, stop=None):
        self._chance, self._stop_after, self._stop = Random(night), stop_after, stop
        # Runs that are limited or stopped name no trouble, and they too should meet items that are asked for alone.
        self.troubles = troubles or {"B": SLIP}
        self.sold, self.has_stopped = [], False

    def go_on(self):
        self._stop_after, self.has_stopped = None, False

    def reading(self, line, names, *, is_told=False):
        """What it gives for a line, or None. It `is_told` if the request shows what was wrong with its last answer."""
        trouble, values = self.troubles.get(line[0]), values_of(line)
        values["qty"] += 5000 * (trouble == INVALID or (trouble == SLIP and not is_told))
        return None if trouble == CUT_OFF else {name: values[name] for name in names}

    def __call__(self, seen):
        if "and so on, and so on" in seen.user_texts[0]:
            # This asks for nothing. It finds out whether the server cuts prompts, when two are of the same length.
            return {"items": []}
        if len(self.sold) == self._stop_after:
            self.has_stopped = True
            return self._stop()
        lines = ["".join(found) for found in re.findall(r"SKU-([A-Z])\d+\D+\d\d(\d) units", seen.record)]
        # The list may be null where a text is read again in stretches.
        listed, *or_null = seen.schema["properties"]["items"].get("anyOf", [seen.schema["properties"]["items"]])
        names = [name for name in listed["items"]["properties"] if name != "_item"]
        self.sold.append(Sale(" ".join(lines), bool(seen.known)))
        if seen.known:
            given = [
                {"_item": known["_item"]} | values
                for known in seen.known[0]["items"]
                if (values := self._new_fields(letter_in(known["code"]), names))
            ]
        else:
            is_a_list = len(lines) > 2 and not (or_null or seen.re_ask or "only the item" in seen.user_texts[0])
            noticed = (line for line in lines if not (is_a_list and self.troubles.get(line[0]) == OVERLOOKED))
            readings = (self.reading(line, names, is_told=bool(seen.re_ask)) for line in noticed)
            given = [as_sent(values) for values in readings if values]
        self._chance.shuffle(given)
        return {"items": given}

    def _new_fields(self, letter, names):
        if self.troubles.get(letter) == INVALID:
            return {name: [["no", "such", "value"]] for name in names}
        return as_sent(self.reading(f"{letter}1", names) or {})
