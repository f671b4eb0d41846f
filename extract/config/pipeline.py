"""The pipeline file, as pydantic models."""

import os
import re
import shlex
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

import pydantic
from pydantic import BaseModel, Field, PrivateAttr, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from extract.config import secrets
from extract.errors import ConfigError, did_you_mean
from extract.wording import command_note, setting, worded

LOCAL_PREFIX = "local:"
LEARNED_PREFIX = "learned:"
_HIGHEST_OUTPUT_LIMIT = 32_768


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Name = Annotated[str, Field(min_length=1)]
Columns = Annotated[tuple[Name, ...], pydantic.BeforeValidator(_as_list)]
Count = Annotated[int, Field(gt=0)]
Amount = Annotated[float, Field(gt=0)]
AnyCase = pydantic.BeforeValidator(_lowered)


class _Section(BaseModel):
    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True, defer_build=True
    )


class SourceSettings(_Section):
    path: Name | None = None
    url: Name | None = Field(default=None, repr=False)
    query: Name | None = None
    id: Annotated[Columns, Field(min_length=1)] | None = None
    text: Annotated[Columns, Field(min_length=1)] = ("text",)
    keep: Columns = ()
    on_duplicate: Annotated[Literal["reject", "last"], AnyCase] = "reject"
    encoding: str = "utf-8"
    attachments: bool | tuple[Name, ...] = True
    # Unless it is set, it is on where the `documents` extra is installed. A string has Tesseract's languages.
    ocr: bool | str | None = None
    on_bad_file: Annotated[Literal["stop", "skip"], AnyCase] = "stop"
    on_missing: Annotated[Literal["keep", "mark", "delete"], AnyCase] = "keep"

    @field_validator("ocr", mode="before")
    @classmethod
    def _languages(cls, value: Any) -> bool | str | None:
        if value is None or isinstance(value, bool):
            return value
        written = "+".join(map(str, value)) if isinstance(value, list) else value
        if not (isinstance(written, str) and re.fullmatch(r"\s*\w+(?:[\s,+]+\w+)*\s*", written)):
            raise ValueError('write true, false, or Tesseract\'s languages, such as "eng" or "eng+deu"')
        return "+".join(re.findall(r"\w+", written.lower()))

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "".encode(name)
        except LookupError:
            raise ValueError(f"`{name}` is not an encoding; try utf-8, cp1252 or utf-16") from None
        return name

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = {key for key in ("path", "url", "query") if getattr(self, key)}
        if given not in ({"path"}, {"url", "query"}):
            raise ValueError("give either `path`, or both `url` and `query`")
        return self


class OverriddenSource(SourceSettings):
    """A source after --input has replaced the file's own `path`, which still decides a document's id."""

    own_path: str | None


class PriceSettings(_Section):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)


class ReplacedModelsPrice(PriceSettings):
    """The file's price, after --model has replaced the model that it was written for."""

    model: str


class ModelSettings(_Section):
    # Messages name the key to change by this section.
    section: ClassVar[str] = "model"

    name: Name
    base_url: Name | None = Field(default=None, repr=False)
    api: Annotated[Literal["chat", "responses", "messages"] | None, AnyCase] = None
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_]\w*$")
    key_command: tuple[str, ...] = Field(default=(), repr=False)
    mode: Annotated[Literal["auto", "tool", "json_schema", "json_object", "text"], AnyCase] = "auto"
    price: PriceSettings | None = None
    max_output_tokens: Count = 4096
    timeout: Amount = 180
    requests_per_minute: Amount | None = None
    tokens_per_minute: Amount | None = None
    headers: dict[str, str] = Field(default={}, repr=False)
    extra_body: dict[str, pydantic.JsonValue] = {}
    split: Literal["auto", "off"] | int = "auto"
    images: Annotated[Literal["auto", "always", "off"], AnyCase] = "auto"
    records_per_request: int = Field(default=1, gt=0, le=100)
    # `key_command` runs in this folder. A learned model's file is relative to it, since rows carry the name as typed.
    _folder: Path = PrivateAttr(Path())
    _pipeline_file: str = PrivateAttr("PIPELINE")
    _pipeline_models: tuple["ModelSettings", ...] = PrivateAttr(())

    @field_validator("key_command", mode="before")
    @classmethod
    def _a_program_and_its_arguments(cls, value: Any) -> Any:
        is_words = isinstance(value, list | tuple) and all(isinstance(word, str) and "\0" not in word for word in value)
        if not (is_words and value and value[0].strip()):
            raise ValueError(
                'give the program and each argument in a list, such as ["gcloud", "auth", "print-access-token"]'
            )
        return value

    @model_validator(mode="after")
    def _one_source_of_the_key(self) -> Self:
        if self.api_key_env and self.key_command:
            raise ValueError("give either `api_key_env` or `key_command`")
        return self

    @field_validator("split", mode="before")
    @classmethod
    def _auto_off_or_a_size(cls, value: Any) -> Any:
        value = _lowered(value)
        if value not in ("auto", "off") and not (type(value) is int and value > 0):
            raise ValueError('write "auto", "off", or the most characters in one part, such as 12000 without quotes')
        return value

    @property
    def highest_output_limit(self) -> int:
        """The most that a run may raise the output limit to. It never passes one that the user has set."""
        is_fixed = self.is_local or "max_output_tokens" in self.model_fields_set
        return self.max_output_tokens if is_fixed else _HIGHEST_OUTPUT_LIMIT

    def timeout_for(self, output_limit: int) -> float:
        """Seconds for a request. The default grows with an output limit that the run has raised."""
        growth = 1 if "timeout" in self.model_fields_set else output_limit / self.max_output_tokens
        return self.timeout * max(1, growth)

    @property
    def folder(self) -> Path:
        return self._folder

    @property
    def pipeline_models(self) -> tuple["ModelSettings", ...]:
        """All the models that its pipeline names, which decide where a default key may go."""
        return self._pipeline_models

    @property
    def is_local(self) -> bool:
        return self.name.startswith(LOCAL_PREFIX)

    @property
    def is_learned(self) -> bool:
        return self.name.startswith(LEARNED_PREFIX)

    @property
    def takes_images(self) -> bool:
        """Whether it gets images, provided that it sees them."""
        return self.images != "off" and not (self.is_local or self.is_learned)

    @property
    def learned_file(self) -> Path:
        return Path(os.path.normpath(self._folder / os.path.expanduser(self.name.removeprefix(LEARNED_PREFIX))))

    @property
    def learn_command(self) -> str:
        """The line that makes a learned model's file, for the end of a message."""
        file = min(str(self.learned_file), os.path.relpath(self.learned_file), key=len)
        return shlex.join(["extract", "learn", self._pipeline_file, "-o", file]) + command_note()


class FallbackSettings(ModelSettings):
    section: ClassVar[str] = "fallback"


class RunSettings(_Section):
    concurrency: int = Field(default=64, gt=0, le=1000)
    max_attempts: Count = 3
    max_cost: float | None = Field(default=None, ge=0)
    max_reject_rate: float | None = Field(default=None, ge=0, le=1)
    audit_days: float | None = Field(default=None, ge=0, le=36500)


class Pipeline(_Section):
    """A pipeline file, checked, with its paths made absolute. Make one with `Pipeline.load`."""

    schema_file: Name = Field(alias="schema")
    table: Name
    database: Name = Field(default="extract.db", repr=False)
    instructions: str = ""
    examples: Name | None = None
    evidence: bool = False
    many: bool = False
    source: SourceSettings
    model: ModelSettings
    fallback: tuple[FallbackSettings, ...] = ()
    run: RunSettings = RunSettings()
    _file: Path | None = PrivateAttr(None)
    _dropped_fallbacks: tuple[FallbackSettings, ...] = PrivateAttr(())

    @field_validator("schema_file", "examples")
    @classmethod
    def _a_local_file(cls, path: str | None) -> str | None:
        if path and "://" in path:
            raise ValueError("give the path of a local file, not a URL")
        return path

    @field_validator("table")
    @classmethod
    def _free_table_name(cls, name: str) -> str:
        if name.lower().startswith(("extract_", "sqlite_")):
            raise ValueError(f"`{name}` starts with a reserved prefix; set `table` to another name")
        if len(name.encode()) > 63 or not name.isprintable():
            raise ValueError("set `table` to a printable name of at most 63 bytes")
        return name

    @field_validator("model", "fallback")
    @classmethod
    def _names_expanded(cls, given: Any) -> Any:
        def expanded(model: ModelSettings) -> ModelSettings:
            return model.model_copy(update={"name": _expanded_if_set(model.name)})

        return tuple(map(expanded, given)) if isinstance(given, tuple) else expanded(given)

    @field_validator("fallback")
    @classmethod
    def _images_stay_off(cls, fallbacks: tuple[FallbackSettings, ...], info: pydantic.ValidationInfo) -> Any:
        # Someone who turns images off means that no picture leaves the machine, whichever model is asked.
        if "model" not in info.data or info.data["model"].images != "off":
            return fallbacks
        return tuple(
            model if "images" in model.model_fields_set else model.model_copy(update={"images": "off"})
            for model in fallbacks
        )

    @model_validator(mode="after")
    def _no_learned_model_with_many(self) -> Self:
        if self.many and self.learned_models:
            raise ValueError("a learned model gives one row for each text; name another model, or turn `many` off")
        return self

    @property
    def models(self) -> tuple[ModelSettings, ...]:
        """The models, in the order that they are tried. Only here is an unset variable in a name an error."""
        models = tuple(model.model_copy() for model in (self.model, *self.fallback))
        for model in models:
            _expanded(model.name, f"{model.section}.name")
            model._pipeline_models = (self.model, *self.fallback, *self._dropped_fallbacks)
        return models

    @property
    def file(self) -> Path | None:
        """The file that it was loaded from."""
        return self._file

    @property
    def learned_models(self) -> list[ModelSettings]:
        return [model for model in (self.model, *self.fallback) if model.is_learned]

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        input: str | os.PathLike[str] | None = None,
        model: str | None = None,
        base_url: str | None = None,
        database: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Read a pipeline file. Each keyword overrides it, as the flag of that name does."""
        file = Path(path)
        keys = {"table": file.stem, "database": "extract.db", **_read_toml(file)}
        anchor_paths(keys, file.absolute().parent)
        overrides: dict[str, Any] = {
            "database": database and os.fspath(database),
            "source": {"path": input and os.fspath(input)},
            "model": {"name": model, "base_url": base_url},
        }
        anchor_paths(overrides, Path.cwd())
        in_the_file = keys["model"].get("name") if isinstance(keys.get("model"), dict) else None
        own_path = keys["source"].get("path") if isinstance(keys.get("source"), dict) else None
        _override(keys, overrides)
        # The flag is for comparing models, which a fallback's answers would blur.
        dropped = keys.pop("fallback", ()) if model else ()
        try:
            pipeline = cls.model_validate(keys)
        except ValidationError as error:
            raise ConfigError("\n".join(f"{file}: {explain_error(e)}" for e in error.errors())) from None
        pipeline._file = Path(os.path.abspath(file))
        check_base_urls(pipeline, file, has_model_flag=bool(model), has_url_flag=bool(base_url))
        with suppress(ValidationError, TypeError):
            pipeline._dropped_fallbacks = tuple(map(FallbackSettings.model_validate, dropped))
        for settings in (pipeline.model, *pipeline.fallback):
            settings._folder = Path.cwd() if model and settings.is_learned else file.absolute().parent
            settings._pipeline_file = str(file)
        if input:
            source = OverriddenSource(**dict(pipeline.source), own_path=own_path if isinstance(own_path, str) else None)
            pipeline = pipeline.model_copy(update={"source": source})
        if pipeline.model.price and in_the_file and _expanded_if_set(str(in_the_file)) != pipeline.model.name:
            price = ReplacedModelsPrice(**pipeline.model.price.model_dump(), model=str(in_the_file))
            return pipeline.model_copy(update={"model": pipeline.model.model_copy(update={"price": price})})
        return pipeline


def _expanded(name: str, key: str) -> str:
    """Return a model's name with the value of each `${VAR}`."""
    if not re.search(r"^\$|\$\{", name):
        return name
    expanded = secrets.expand(name, key).strip()
    if re.search(r"^\$|\$\{", expanded):
        raise ConfigError(f"{setting(key)} is {name}. Write a variable as ${{NAME}}, with no default value.")
    if expanded in ("", LOCAL_PREFIX, LEARNED_PREFIX):
        raise ConfigError(f"{setting(key)} is {name}, and that variable is empty. {secrets.FIX_FOR_EMPTY}")
    return expanded


def _expanded_if_set(name: str) -> str:
    """Expand a model's name if its variable is set. A command that asks no model has to work without it."""
    try:
        return _expanded(name, "name")
    except ConfigError:
        return name


def check_base_urls(pipeline: Pipeline, file: Path, *, has_model_flag: bool, has_url_flag: bool) -> None:
    """Raise for a base URL that its model would not use."""
    first = pipeline.model
    # `--model local:...` alone replaces the file's model together with its endpoint.
    if first.is_local and (has_url_flag or (first.base_url and not has_model_flag)):
        raise ConfigError(
            f"{file}: {first.name} is embedded, so the base URL would not be used. "
            f"Name that endpoint's model, with {setting('model.name')}{worded(' or --model', for_apply='')}."
        )
    # An address that was left behind would let the fallback send the records somewhere else.
    lacks_one = any(not (model.base_url or model.is_local or model.is_learned) for model in pipeline.fallback)
    if first.is_learned and (has_url_flag or (first.base_url and lacks_one)):
        raise ConfigError(
            f"{file}: {first.name} runs in this process, so the base URL would not be used. "
            "Set `base_url` under the [[fallback]] that it is for."
        )
    if embedded := [model.name for model in pipeline.fallback if model.is_local and model.base_url]:
        raise ConfigError(f"{file}: {embedded[0]} is embedded, so `fallback.base_url` would not be used. Remove it.")


def _read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(
            f"Cannot read the pipeline file {file}: {error.strerror}. "
            "Give the path of a .toml file; `extract init` makes a project with samples."
        ) from None
    except UnicodeDecodeError:
        raise ConfigError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(
            f'{file} is not valid TOML: {error}. Write each setting once, as key = "value", with / in paths.'
        ) from None


def anchor_paths(keys: dict[str, Any], folder: Path) -> None:
    """Make the paths among a pipeline's keys absolute, in place."""

    def anchor(section: Any, key: str) -> None:
        value = section.get(key) if isinstance(section, dict) else None
        if not isinstance(value, str) or not value or value.startswith("${"):
            return
        if value.startswith("sqlite:///") and not value.startswith(("sqlite:///${", "sqlite:///file:")):
            section[key] = f"sqlite:///{os.path.normpath(folder / value.removeprefix('sqlite:///'))}"
        elif "://" not in value:
            section[key] = os.path.normpath(folder / os.path.expanduser(value))

    for key in ("schema", "database", "examples"):
        anchor(keys, key)
    for key in ("path", "url"):
        anchor(keys.get("source"), key)
    fallbacks = keys.get("fallback")
    for model in (keys.get("model"), *(fallbacks if isinstance(fallbacks, list) else ())):
        if isinstance(model, dict) and (name := _expanded_if_set(str(model.get("name")))).startswith(LOCAL_PREFIX):
            weights = folder / os.path.expanduser(name.removeprefix(LOCAL_PREFIX))
            if weights.is_dir():
                model["name"] = LOCAL_PREFIX + os.path.normpath(weights)


def _override(keys: dict[str, Any], overrides: dict[str, Any]) -> None:
    for key, value in overrides.items():
        if isinstance(value, dict):
            if isinstance(keys.setdefault(key, {}), dict):
                _override(keys[key], value)
        elif value:
            keys[key] = value
            if key == "path":
                keys.pop("url", None)
                keys.pop("query", None)


def _known_keys(section: type[BaseModel] = Pipeline, prefix: str = "") -> list[str]:
    keys = []
    for name, info in section.model_fields.items():
        keys.append(prefix + (info.alias or name))
        for kind in (info.annotation, *get_args(info.annotation)):
            if isinstance(kind, type) and issubclass(kind, _Section):
                keys += _known_keys(kind, f"{prefix}{name}.")
    return keys


def explain_error(error: ErrorDetails) -> str:
    """Return the cause and the fix for one of pydantic's errors about a pipeline."""
    key = ".".join(step for step in error["loc"] if isinstance(step, str))
    if error["type"] == "missing":
        return f"{setting(key)} is missing. Add it."
    if key == "fallback":
        return "`fallback` is a list of sections. Write [[fallback]], in double brackets, above each model's keys."
    if error["type"] == "model_type":
        return f"{setting(key)} is a section. Write [{key}] on a line of its own, with its keys below."
    if error["type"] == "string_pattern_mismatch":
        return f"{setting(key)} is the name of an environment variable, such as OPENAI_API_KEY, never the key itself."
    if error["type"] != "extra_forbidden":
        return f"{setting(key)}: {error['msg'].removeprefix('Value error, ')}."
    section, _, word = key.rpartition(".")
    homes = [known.rpartition(".") for known in _known_keys()]
    for home, _, known in homes:
        if known == word:
            return f"`{word}` belongs {f'under [{home}]' if home else 'above the first [section]'}. Move it there."
    siblings = [known for home, _, known in homes if home == section]
    return f"unknown key {setting(key)}." + (did_you_mean(word, siblings) or f" Known here: {', '.join(siblings)}.")
