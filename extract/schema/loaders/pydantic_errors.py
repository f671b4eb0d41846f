"""Pydantic's errors as problems: by field name, in plain words, and only for the member of a union that was meant."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from extract.records import Problem
from extract.schema.validation import Schema, errors_of, wrong_choice

_WRONG_CHOICE = ("literal_error", "enum")
_WRONG_TAG = ("union_tag_invalid", "union_tag_not_found")


def problems_of(error: ValidationError, schema: Schema) -> list[Problem]:
    errors = errors_of(error)
    # A union with no discriminator reports on every member. Of one whose tag differs, only that is worth saying.
    tags = {each["loc"][:-1]: each for each in errors if _is_about_a_tag(each, schema)}
    meant = [
        each
        for each in errors
        if all(tags.get(each["loc"][:length], each) is each for length in range(len(each["loc"]) + 1))
    ]
    problems = [problem for each in meant if (problem := _problem(each, schema))]
    plain = (Problem(_plain(each), schema.place_of(each["loc"])[0]) for each in errors)
    return list(dict.fromkeys(problems or plain))


def _is_about_a_tag(error: ErrorDetails, schema: Schema) -> bool:
    if error["type"] not in _WRONG_CHOICE or not error["loc"]:
        return False
    *around, key = error["loc"]
    nodes = schema.place_of(around)[1]
    return len(nodes) > 1 and any(field.is_tag and field.key == key for node in nodes for field in node.fields)


def _problem(error: ErrorDetails, schema: Schema) -> Problem | None:
    """None for a choice that another member of the union has."""
    path, nodes = schema.place_of(error["loc"])
    given = error["input"]
    if error["type"] in _WRONG_TAG and isinstance(given, dict):
        named = error["ctx"]["discriminator"]
        if tags := [field for node in nodes for field in node.fields if field.is_tag and repr(field.name) in named]:
            given = given.get(tags[0].key, given.get(tags[0].name))
            message = wrong_choice(given, [node for field in tags for node in field.union.nodes])
            return Problem(message, (*path, tags[0].name)) if message else Problem(_plain(error), path)
    if error["type"] in _WRONG_CHOICE and any(node.choices for node in nodes):
        return Problem(message, path) if (message := wrong_choice(given, nodes)) else None
    return Problem(_plain(error), path)


def _plain(error: ErrorDetails) -> str:
    if error["type"] == "missing" or (error["input"] is None and error["type"].endswith("_type")):
        return "a value is required"
    message = error["msg"].removeprefix("Value error, ").removeprefix("Assertion failed, ")
    return message.replace("Input should", "should", 1)
