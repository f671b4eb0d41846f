"""The keywords of `apply`, which are a pipeline file's keys without their sections."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from extract.config.pipeline import ModelSettings, Pipeline, RunSettings, anchor_paths, check_base_urls, explain_error
from extract.errors import ConfigError, did_you_mean
from extract.runner.options import Options, RunFlags, options_from
from extract.store.work import Selection

_FLAGS = ("limit", "dry_run", "refresh", "fill", "retry_rejected", "ids")
# The section that each keyword has in a pipeline file. Those of the top level have none.
_SECTIONS = {
    **dict.fromkeys(("database", "table", "instructions", "examples", "evidence", "many", "fallback"), ""),
    **dict.fromkeys(("id", "text", "keep", "on_duplicate", "encoding", "attachments", "ocr"), "source"),
    **dict.fromkeys((key for key in ModelSettings.model_fields if key != "name"), "model"),
    **dict.fromkeys(RunSettings.model_fields, "run"),
}
_ONLY_WITH_A_DATABASE = ("evidence", "keep", "audit_days", "refresh", "fill", "ids")
_OF_A_REQUEST = ("temperature", "top_p", "top_k", "seed", "stop", "reasoning_effort", "reasoning", "thinking")
_OF_A_PIPELINE_FILE = ("path", "input", "url", "query", "on_bad_file", "batch", "ray", "match", "kinds")
_WHY_NOT = {
    **dict.fromkeys(
        ("on_missing", "allow_missing"), "A frame may be only a part of the source, so it never removes a record."
    ),
    **dict.fromkeys(_OF_A_PIPELINE_FILE, "That is for a pipeline file: use `extract.run`."),
    **{key: f'It goes into the request as extra_body={{"{key}": ...}}.' for key in _OF_A_REQUEST},
    **dict.fromkeys(("max_tokens", "max_completion_tokens"), "It is called `max_output_tokens`."),
    **dict.fromkeys(("prompt", "system", "system_prompt"), "Give what the model should know as `instructions`."),
    "api_key": "Put the key in an environment variable, and give that variable's name as `api_key_env`.",
}


def split_keywords(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], Options]:
    """Return the keywords that are a pipeline's keys, and the options that the others ask for."""
    _check_keywords(keywords)
    keys = {key: value for key, value in keywords.items() if value is not None}
    options = options_from(cast(RunFlags, {flag: keys.pop(flag) for flag in _FLAGS if flag in keys}))
    # An empty `ids`, as from a filter that has matched no row, must not pay for them all.
    names_no_row = keywords.get("ids") is not None and not options.selection.ids
    return keys, replace(options, selection=Selection(limit=0) if names_no_row else options.selection, wants_bar=True)


def _check_keywords(keywords: Mapping[str, Any]) -> None:
    known = [*_SECTIONS, *_FLAGS]
    if unknown := next((key for key in keywords if key not in known), None):
        hint = f" {_WHY_NOT[unknown]}" if unknown in _WHY_NOT else did_you_mean(unknown, known)
        raise TypeError(f"`apply` has no keyword `{unknown}`." + (hint or f" It has: {', '.join(known)}."))
    # `ids` may be a Series, which is neither true nor false.
    given = {**keywords, "ids": keywords.get("ids") is not None}
    if given.get("database") is None and (idle := [key for key in _ONLY_WITH_A_DATABASE if given.get(key)]):
        raise ConfigError(f"`{idle[0]}` is about what is stored, so it needs `database`. Give that, or leave it out.")


def as_names(columns: Any) -> Any:
    """Return the labels of columns as polars names them: a number, which pandas allows, becomes its text."""
    if isinstance(columns, list | tuple):
        return list(map(as_names, columns))
    return str(columns) if type(columns) is int else columns


def pipeline_from(keywords: Mapping[str, Any], model: object, class_name: str) -> Pipeline:
    """Return the pipeline that the keywords describe, with paths that start at the current folder.

    Its schema's file and its source's path only hold their places.
    """
    if not isinstance(model, str):
        raise ConfigError('`model` is a name, such as "gpt-6-luna". Give its settings as keywords, such as `base_url`.')
    keys: dict[str, Any] = {"table": class_name.lower(), "source": {}, "model": {"name": model}, "run": {}}
    for key, value in keywords.items():
        section = keys[_SECTIONS[key]] if _SECTIONS[key] else keys
        section[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
    if "fallback" in keys:
        given = keys["fallback"] if isinstance(keys["fallback"], list | tuple) else [keys["fallback"]]
        # Copies, since a path in them is made absolute.
        keys["fallback"] = [dict(other) if isinstance(other, Mapping) else {"name": other} for other in given]
    anchor_paths(keys, Path.cwd())
    keys["schema"], keys["source"]["path"] = class_name, "data"
    try:
        pipeline = Pipeline.model_validate(keys)
    except ValidationError as error:
        # A wrong key comes first, since it is often why another is missing.
        errors = sorted(error.errors(), key=lambda found: found["type"] == "missing")
        raise ConfigError("\n".join(map(_explained, errors))) from None
    check_base_urls(pipeline, Path("apply"), has_model_flag=False, has_url_flag=False)
    return pipeline


def _explained(error: ErrorDetails) -> str:
    """Return the message for a wrong keyword. A caller writes dicts, where a pipeline file has sections."""
    first, last = error["loc"][0], error["loc"][-1]
    if last == "price" and error["type"] == "model_type":
        return '`price` is a dict, in US dollars per million tokens: price={"input": ..., "output": ...}.'
    if first == "fallback" and len(error["loc"]) == 3 and error["type"] == "extra_forbidden":
        known = list(ModelSettings.model_fields)
        hint = 'Give its name as `name`: fallback=[{"name": ...}].' if last == "model" else _WHY_NOT.get(str(last))
        hint = hint or did_you_mean(str(last), known).strip() or f"It has: {', '.join(known)}."
        return f"A `fallback` has no key `{last}`. {hint}"
    return explain_error(error)
