"""A draft as a Python schema file.

A model wrote the draft, so its words reach the code only as a cleaned identifier or a quoted string.
"""

import keyword
import re
import unicodedata
from collections.abc import Sequence

from pydantic import BaseModel

from extract.commands.scaffold.draft import Draft, Member, TopField

_WIDTH = 120
_ANNOTATIONS = {
    "text": "str",
    "integer": "int",
    "float": "float",
    "decimal": "Decimal",
    "boolean": "bool",
    # Through the module, so that a field can be called `date`.
    "date": "dt.date",
    "datetime": "dt.datetime",
    "time": "dt.time",
    "email": "EmailStr",
    "url": "HttpUrl",
}
# In blocks, as an import sorter would leave them.
_IMPORTS = (
    {"datetime": ["dt"], "decimal": ["Decimal"], "typing": ["Annotated", "Literal"]},
    {"pydantic": ["BaseModel", "EmailStr", "Field", "HttpUrl"]},
    {"extract": ["Verbatim"]},
)
_IMPORTED = {name for block in _IMPORTS for names in block.values() for name in names}
_RESERVED = {*_IMPORTED, *keyword.kwlist, "str", "int", "float", "bool", "list"}
_GUIDE = """\
# Each field becomes a typed column, and the model reads the docstrings and descriptions.
#
#   name: str                              required: a record without it becomes a reject
#   due: dt.date | None = None             null when the text does not say
#   name: Annotated[str, Verbatim]         must occur in the text
#   status: Literal["open", "paid"]        one of these
#   total: Decimal = Field(ge=0)           exact, for money; limits and validators are enforced
#   address: Address                       another model in this file: the columns address__city, ...
#   items: list[Item]                      a list of models: a child table
"""


def render(name: str, draft: Draft) -> str:
    module = _Module()
    module.add_class(module.class_name(name), draft.description, draft.fields)
    return "\n\n\n".join([f"{_GUIDE}\n{module.imports()}", *module.classes]) + "\n"


class _Module:
    def __init__(self) -> None:
        self.classes: list[str] = []
        self._used = {"BaseModel"}
        self._class_names: set[str] = set()

    def imports(self) -> str:
        blocks = []
        for block in _IMPORTS:
            used = {module: [name for name in names if name in self._used] for module, names in block.items()}
            blocks.append("\n".join(_import(module, names) for module, names in used.items() if names))
        return "\n\n".join(filter(None, blocks))

    def class_name(self, words: str) -> str:
        name = "".join(word.capitalize() for word in _identifier(words).split("_"))
        # A capital first letter keeps it apart from every field, in scripts that have no case too.
        if not (name.isascii() and name[0].isupper()):
            name = f"Record{name}"
        return _unused(f"{name}Record" if name in _RESERVED else name, self._class_names, separator="")

    def add_class(self, name: str, description: str, fields: Sequence[TopField | Member]) -> None:
        taken: set[str] = set()
        lines = [self._field(_unused(_field_name(field.name), taken, separator="_"), field) for field in fields]
        docstring = [f'    ""{_quoted(_one_line(description))}""', ""] if description.strip() else []
        self.classes.append("\n".join([f"class {name}(BaseModel):", *docstring, *lines]))

    def _field(self, name: str, field: TopField | Member) -> str:
        declaration = f"    {name}: {self._annotation(field)}"
        nullable = field.optional and not field.many
        if not field.description.strip():
            return declaration + " = None" * nullable
        self._used.add("Field")
        argument = "default=None, " * nullable + f"description={_quoted(_one_line(field.description))}"
        line = f"{declaration} = Field({argument})"
        return line if len(line) <= _WIDTH else f"{declaration} = Field(\n        {argument}\n    )"

    def _annotation(self, field: TopField | Member) -> str:
        if isinstance(field, TopField) and field.fields:
            annotation = self.class_name(f"{field.name} item" if field.many else field.name)
            self.add_class(annotation, "", field.fields)
        elif field.type == "choice":
            annotation = f"Literal[{', '.join(map(_quoted, dict.fromkeys(field.choices)))}]"
            self._used.add("Literal")
        else:
            annotation = _ANNOTATIONS[field.type]
            self._used.add(annotation.partition(".")[0])
        if field.many:
            annotation = f"list[{annotation}]"
        elif field.optional:
            annotation += " | None"
        if field.verbatim and field.type in ("text", "email"):
            annotation = f"Annotated[{annotation}, Verbatim]"
            self._used |= {"Annotated", "Verbatim"}
        return annotation


def _import(module: str, names: list[str]) -> str:
    return "import datetime as dt" if module == "datetime" else f"from {module} import {', '.join(names)}"


def _identifier(words: str) -> str:
    """Return words in lower case, with single underscores, in the normal form that Python gives to names."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", unicodedata.normalize("NFKC", words)).lower()
    legal = "".join(char if f"a{char}".isidentifier() and char.isprintable() else "_" for char in spaced)
    name = re.sub("_+", "_", unicodedata.normalize("NFKC", legal)).strip("_")
    return name if name.isidentifier() else f"field_{name}".rstrip("_")


def _field_name(words: str) -> str:
    name = _identifier(words)
    if name.startswith(("model_dump", "model_validate")):
        return f"field_{name}"
    return f"{name}_value" if name in _RESERVED or name in dir(BaseModel) or hasattr(type(BaseModel), name) else name


def _unused(name: str, taken: set[str], separator: str) -> str:
    candidate, number = name, 1
    while candidate.casefold() in taken:
        number += 1
        candidate = f"{name}{separator}{number}"
    taken.add(candidate.casefold())
    return candidate


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _quoted(text: str) -> str:
    return '"' + "".join('\\"' if char == '"' else repr(char)[1:-1] for char in text) + '"'
