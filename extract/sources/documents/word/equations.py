"""An equation on one line, such as `x=(-b±√(b^2-4ac))/(2a)`."""

import re
from collections.abc import Callable

from extract.sources.documents.notation import fraction, grouped, root, scripts
from extract.sources.documents.word.package import Element, child, children, is_on, name_of, value

# These end in a number, an exponent or a divisor, which whatever follows must not be taken for a part of.
_OPEN_ENDED = {"f", "rad", "sSup", "sSub", "sSubSup", "limLow", "limUpp", "func", "nary"}
_NOT_SHOWN = {"del", "moveFrom"}
_SCRIPTED = re.compile(r"[^\W_]+(?:[.,]\d+)?\W?")


class Equations:
    """Writes equations. `text_of` gives the text that a run shows."""

    def __init__(self, text_of: Callable[[Element], str]) -> None:
        self._text_of = text_of

    def written(self, element: Element | None) -> str:
        """Return an equation, or one of its parts."""
        pieces, last = [""], ""
        for part in children(element):
            name = name_of(part)
            if name.endswith("Pr") or name in _NOT_SHOWN or not (text := self._part(part, name)):
                continue
            # Without the gap, 2 and a half would be 21/2.
            touches = pieces[-1][-1:].isalnum() and (text[0].isalnum() or text[0] == "(")
            if (last in _OPEN_ENDED and (text[0].isalnum() or text[0] in "(√∛∜")) or (
                touches and name in ("f", "func")
            ):
                pieces.append(" ")
            pieces.append(text)
            last = name
        return "".join(pieces)

    def _part(self, part: Element, name: str) -> str:
        if name == "r":
            return self._text_of(part)
        own = child(part, f"{name}Pr")

        def slot(name: str) -> str:
            return "" if is_on(own, f"{name}Hide") else self.written(child(part, name))

        def sign(name: str, default: str) -> str:
            return default if (given := value(own, name)) is None else given

        def each(parent: Element = part) -> list[str]:
            return [self.written(entry) for entry in children(parent, "e")]

        def scripted() -> str:
            return _base(slot("e")) + scripts(slot("sub"), slot("sup"))

        writers: dict[str, Callable[[], str]] = {
            "f": lambda: (_stacked if value(own, "type") == "noBar" else fraction)(slot("num"), slot("den")),
            **dict.fromkeys(("sSup", "sSub", "sSubSup"), scripted),
            "sPre": lambda: f"({scripts(slot('sub'), slot('sup'))}){slot('e')}",
            "rad": lambda: root(slot("e"), slot("deg")),
            "nary": lambda: f"{sign('chr', '∫')}{scripts(slot('sub'), slot('sup'))} {slot('e')}",
            "d": lambda: sign("begChr", "(") + sign("sepChr", "|").join(each()) + sign("endChr", ")"),
            "func": lambda: _applied(slot("fName"), slot("e")),
            "limLow": lambda: _base(slot("e")) + scripts(slot("lim"), ""),
            "limUpp": lambda: _base(slot("e")) + scripts("", slot("lim")),
            "m": lambda: _matrix(part, [each(row) for row in children(part, "mr")]),
            # An ampersand only marks where the lines are aligned.
            "eqArr": lambda: "; ".join(each()).replace("&", ""),
            "acc": lambda: grouped(slot("e")) + sign("chr", "\u0302"),
            "bar": lambda: grouped(slot("e")) + ("\u0305" if value(own, "pos") == "top" else "\u0332"),
            "phant": lambda: slot("e") if child(own, "show") is None or is_on(own, "show") else "",
        }
        return writers[name]() if name in writers else self.written(part)


def _base(text: str) -> str:
    return text if _SCRIPTED.fullmatch(text) else grouped(text)


def _stacked(above: str, below: str) -> str:
    return f"{grouped(above)}¦{grouped(below)}"


def _applied(function: str, argument: str) -> str:
    return function + argument if argument.startswith("(") and function.isalpha() else f"{function} {grouped(argument)}"


def _matrix(matrix: Element, rows: list[list[str]]) -> str:
    text = "; ".join(map(", ".join, rows))
    has_brackets = [name_of(above) for above in matrix.iterancestors()][:2] == ["e", "d"]
    return text if has_brackets else f"[{text}]"
