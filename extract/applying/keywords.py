"""The keywords of `apply`, which are a pipeline file's keys without their sections."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from extract.errors import ConfigError, did_you_mean
from extract.pipeline import ModelSettings, Pipeline, RunSettings, anchor_paths, check_base_urls, explain_error

FLAGS = ("limit", "dry_run", "refresh", "fill", "retry_rejected")
# The section of each. The top level has none.
_SECTIONS = {
    **dict.fromkeys(("database", "table", "instructions", "examples", "evidence", "fallback"), ""),
    **dict.fromkeys(("id", "text", "keep", "on_duplicate", "encoding"), "source"),
    **dict.fromkeys((key for key in ModelSettings.model_fields if key != "name"), "model"),
    **dict.fromkeys(RunSettings.model_fields, "run"),
}
_ONLY_WITH_A_DATABASE = ("evidence", "keep", "audit_days", "refresh", "fill", "retry_rejected")
_WHY_NOT = {
    **dict.fromkeys(
        ("on_missing", "allow_missing"), "A frame may be only a part of the source, so it never removes a record."
    ),
    **dict.fromkeys(
        ("path", "input", "url", "query", "attachments", "ocr", "on_bad_file", "batch", "ray"),
        "That is for a pipeline file: use `extract.run`.",
    ),
    "ids": "Filter the frame, or name its id column with `id`.",
    "api_key": "Put the key in an environment variable, and give that variable's name as `api_key_env`.",
}


def check_keywords(keywords: Mapping[str, Any]) -> None:
    known = [*_SECTIONS, *FLAGS]
    if unknown := next((key for key in keywords if key not in known), None):
        hint = f" {_WHY_NOT[unknown]}" if unknown in _WHY_NOT else did_you_mean(unknown, known)
        raise TypeError(f"`apply` has no keyword `{unknown}`." + (hint or f" It has: {', '.join(known)}."))
    if keywords.get("database") is None and (idle := [key for key in _ONLY_WITH_A_DATABASE if keywords.get(key)]):
        raise ConfigError(f"`{idle[0]}` is about what is stored, so it needs `database`. Give that, or leave it out.")


def pipeline_from(keywords: Mapping[str, Any], model: object, class_name: str) -> Pipeline:
    """Its schema and its source's path only hold their places. Paths are relative to the current folder."""
    if not isinstance(model, str):
        raise ConfigError('`model` is a name, such as "gpt-6-luna". Give its settings as keywords, such as `base_url`.')
    keys: dict[str, Any] = {"table": class_name.lower(), "source": {}, "model": {"name": model}, "run": {}}
    for key, value in keywords.items():
        section = keys[_SECTIONS[key]] if _SECTIONS[key] else keys
        section[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
    if "fallback" in keys:
        given = keys["fallback"] if isinstance(keys["fallback"], list | tuple) else [keys["fallback"]]
        # Copies, since a path in them is made absolute.
        keys["fallback"] = [dict(each) if isinstance(each, Mapping) else {"name": each} for each in given]
    anchor_paths(keys, Path.cwd())
    keys["schema"], keys["source"]["path"] = class_name, "data"
    try:
        pipeline = Pipeline.model_validate(keys)
    except ValidationError as error:
        raise ConfigError("\n".join(map(explain_error, error.errors()))) from None
    check_base_urls(pipeline, Path("apply"), has_model_flag=False, has_url_flag=False)
    return pipeline


def in_keywords(message: str) -> str:
    """A message about a pipeline file's keys, as a caller of `apply` has to read it."""
    message = message.replace("`model.name`", "`model`").replace(" or --model", "")
    message = message.replace("`extract rejects export`", "`result.rejects`")
    message = re.sub(r"(?:extract run )?--(fill|refresh|retry-rejected)\b", _as_keyword, message)
    message = re.sub(r"`(?:source|model|run)\.(?=\w)", "`", re.sub(r" under \[(?:source|model|run)\]", "", message))
    return re.sub(r"price = \{ input = \.\.\., output = \.\.\. \}", 'price={"input": ..., "output": ...}', message)


def _as_keyword(flag: re.Match[str]) -> str:
    return f"{flag[1].replace('-', '_')}=True"
