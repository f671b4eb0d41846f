"""The pipeline file, as pydantic models."""

import os
import re
import shlex
import tomllib
from contextlib import suppress
from itertools import product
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
STARTER_MODEL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"
# The kind of a document that is of none of a pipeline's kinds.
OTHER = "other"
# These end the names of the stores that have no table of rows.
_OF_KINDS, _OF_OTHER, OF_MATCHES = WITHOUT_A_TABLE = " [kinds]", " [other]", " [match]"
_HIGHEST_OUTPUT_LIMIT = 32_768


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"`{name}` is not an encoding; try utf-8, cp1252 or utf-16") from None
    return name


def _local(path: str) -> str:
    if "://" in path:
        raise ValueError("give the path of a local file, not a URL")
    return path


def _free_table_name(name: str, fix: str = "set `table` to") -> str:
    if name.lower().startswith(("extract_", "sqlite_")):
        raise ValueError(f"`{name}` starts with a reserved prefix; {fix} another name")
    if name.endswith(WITHOUT_A_TABLE):
        raise ValueError(f"`{name}` has a reserved ending; {fix} another name")
    if not 0 < len(name.encode()) <= 63 or not name.isprintable():
        raise ValueError(f"{fix} a printable name of at most 63 bytes")
    return name


Name = Annotated[str, Field(min_length=1)]
LocalFile = Annotated[Name, pydantic.AfterValidator(_local)]
Encoding = Annotated[str, pydantic.AfterValidator(_known_encoding)]
Columns = Annotated[tuple[Name, ...], pydantic.BeforeValidator(_as_list)]
Count = Annotated[int, Field(gt=0)]
Amount = Annotated[float, Field(gt=0)]
AnyCase = pydantic.BeforeValidator(_lowered)


class _Section(BaseModel):
    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True, defer_build=True
    )


class _FilesOrQuery(_Section):
    path: Name | None = None
    url: Name | None = Field(default=None, repr=False)
    query: Name | None = None
    encoding: Encoding = "utf-8"

    @model_validator(mode="after")
    def _one_of_the_two(self) -> Self:
        given = {key for key in ("path", "url", "query") if getattr(self, key)}
        if given not in ({"path"}, {"url", "query"}):
            raise ValueError("give either `path`, or both `url` and `query`")
        return self


class SourceSettings(_FilesOrQuery):
    id: Annotated[Columns, Field(min_length=1)] | None = None
    text: Annotated[Columns, Field(min_length=1)] = ("text",)
    keep: Columns = ()
    on_duplicate: Annotated[Literal["reject", "last"], AnyCase] = "reject"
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


class OverriddenSource(SourceSettings):
    """A source after --input has replaced the file's own `path`, which still decides a document's id."""

    own_path: str | None


class MatchSettings(_FilesOrQuery):
    """The master table that one field's values are matched with."""

    id: Name
    # The first column has the name.
    text: Annotated[Columns, Field(min_length=1)]
    required: bool = False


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


def _by_dotted_name(sections: Any, above: str = "") -> Any:
    """Return the sections under [match] by field. TOML reads [match.lines.product] as one section inside another."""
    if not isinstance(sections, dict):
        return sections
    found: dict[str, Any] = {}
    for name, section in sections.items():
        is_only_a_step = isinstance(section, dict) and section and all(isinstance(v, dict) for v in section.values())
        found |= _by_dotted_name(section, f"{above}{name}.") if is_only_a_step else {above + name: section}
    return found


class KindSettings(_Section):
    """What one table is made with."""

    schema_file: LocalFile = Field(alias="schema")
    instructions: str = ""
    examples: LocalFile | None = None
    evidence: bool = False
    many: bool = False
    match: Annotated[dict[str, MatchSettings], pydantic.BeforeValidator(_by_dotted_name)] = {}


class Pipeline(KindSettings):
    """A pipeline file, checked, with its paths made absolute. Make one with `Pipeline.load`.

    One with `kinds` has no schema, and its `table` names only what it stores for itself. See `kind`.
    """

    schema_file: LocalFile = Field(default="", alias="schema")
    table: Annotated[str, pydantic.AfterValidator(_free_table_name)]
    database: Name = Field(default="extract.db", repr=False)
    kinds: dict[str, KindSettings] = {}
    source: SourceSettings
    model: ModelSettings
    fallback: tuple[FallbackSettings, ...] = ()
    # Validating the default would build a validator of its own, at every start.
    run: RunSettings = RunSettings.model_construct()
    _file: Path | None = PrivateAttr(None)
    _dropped_fallbacks: tuple[FallbackSettings, ...] = PrivateAttr(())
    _inbox: "Pipeline | None" = PrivateAttr(None)

    @field_validator("kinds")
    @classmethod
    def _named_as_tables(cls, kinds: dict[str, KindSettings]) -> dict[str, KindSettings]:
        names = [_free_table_name(name, "give the kind").casefold() for name in kinds]
        if OTHER in names:
            raise ValueError(f"`{OTHER}` stands for what is of no kind; give the kind another name")
        if len(set(names)) < len(names):
            raise ValueError("two kinds differ only in letter case; give one of them another name")
        return kinds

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
    def _has_a_schema_or_kinds(self) -> Self:
        if not (self.schema_file or self.kinds):
            raise ValueError(f"{setting('schema')} is missing. Add it")
        given = (key for key in ("schema_file", "examples", "many", "match") if getattr(self, key))
        if self.kinds and (key := next(given, "").removesuffix("_file")):
            where = f"[kinds.{next(iter(self.kinds))}{'.match.FIELD' * (key == 'match')}]"
            raise ValueError(f"with [kinds], each kind has its own `{key}`. Move it under one, such as {where}")
        return self

    @model_validator(mode="after")
    def _learned_models_can_answer(self) -> Self:
        if self.many and self.learned_models:
            raise ValueError("a learned model gives one row for each text; name another model, or turn `many` off")
        if self.kinds and self.learned_models:
            raise ValueError("a learned model knows one schema, and [kinds] has several; name another model")
        if self.match and len(self.learned_models) > len(self.fallback):
            raise ValueError("a learned model cannot choose a match; add another model after it, under [[fallback]]")
        return self

    def kind(self, name: str) -> "Pipeline":
        """Return the pipeline of one kind's table, or that of the documents which are of no kind."""
        if not self.kinds:
            raise ConfigError(f"{self._file or 'The pipeline'} has no [kinds]. Leave out --kind.")
        name = next((known for known in (*self.kinds, OTHER) if known.casefold() == name.casefold()), name)
        if name == OTHER:
            own = {"table": self.name + _OF_OTHER, "evidence": False}
        elif settings := self.kinds.get(name):
            own = {key: getattr(settings, key) for key in settings.model_fields_set} | {"table": name}
            own["instructions"] = "\n\n".join(filter(None, [self.instructions.strip(), settings.instructions.strip()]))
        else:
            raise ConfigError(f"`{name}` is no kind of this pipeline. Its kinds are: {', '.join(self.kinds)}.")
        pipeline = self.model_copy(update=own | {"kinds": {}})
        pipeline._inbox = self
        return pipeline

    def one_table(self, kind: str | None) -> "Pipeline":
        """Return the pipeline of the table that a command is about. `kind` is needed where there are several."""
        if kind is None and len(self.kinds) > 1:
            raise ConfigError(f"This pipeline has several tables. Give --kind with one of: {', '.join(self.kinds)}.")
        chosen = self.tables[0] if kind is None else self.kind(kind)
        if not chosen.schema_file:
            raise ConfigError(f"`{OTHER}` has no schema and no table. Give --kind one of: {', '.join(self.kinds)}.")
        return chosen

    @property
    def name(self) -> str:
        """What messages call it: its table, or with `kinds` the whole pipeline."""
        return self.table.removesuffix(_OF_KINDS)

    @property
    def root(self) -> "Pipeline":
        """The pipeline that this is one kind of, or else itself."""
        return self._inbox or self

    @property
    def is_a_kind(self) -> bool:
        return self._inbox is not None

    @property
    def tables(self) -> list["Pipeline"]:
        """The pipelines that have a table of rows: those of its kinds, or else itself."""
        return list(map(self.kind, self.kinds)) or [self]

    @property
    def match_store(self) -> str:
        """The name under which the questions about this table's matches are stored."""
        return self.table + OF_MATCHES

    @property
    def store_names(self) -> list[str]:
        """Every name under which the whole pipeline stores something."""
        root = self.root
        names = [root.table, *(name for own in root.tables for name in (own.table, own.match_store))]
        return list(dict.fromkeys([*names, *([root.kind(OTHER).table] if root.kinds else [])]))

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
        kind: str | None = None,
    ) -> "Pipeline":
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
            pipeline = pipeline.model_copy(update={"model": pipeline.model.model_copy(update={"price": price})})
        if pipeline.kinds:
            # A kind may have the file's name, so the records are stored under one that no table has.
            pipeline = pipeline.model_copy(update={"table": pipeline.table + _OF_KINDS})
        return pipeline if kind is None else pipeline.kind(kind)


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

    def inside(sections: Any) -> list[dict[str, Any]]:
        return [one for one in sections.values() if isinstance(one, dict)] if isinstance(sections, dict) else []

    anchor(keys, "database")
    tables = [keys, *inside(keys.get("kinds"))]
    for table, key in product(tables, ("schema", "examples")):
        anchor(table, key)
    masters = (master for table in tables for master in inside(_by_dotted_name(table.get("match"))))
    for section, key in product((keys.get("source"), *masters), ("path", "url")):
        anchor(section, key)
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
            if isinstance(kind, type) and issubclass(kind, _Section) and name not in _NAMED_SECTIONS:
                keys += _known_keys(kind, f"{prefix}{name}.")
    return keys


# Under these, the user names each section.
_NAMED_SECTIONS: dict[str, tuple[str, type[_Section]]] = {
    "match": ("FIELD", MatchSettings),
    "kinds": ("NAME", KindSettings),
}


def _explain_named_section(error: ErrorDetails) -> str | None:
    """Return the message for a key that is out of place in or under [kinds] or [match]."""
    steps = [step for step in error["loc"] if isinstance(step, str)]
    if not steps or steps[0] not in _NAMED_SECTIONS:
        return None
    at = 2 if steps[0] == "kinds" and steps[2:3] == ["match"] else 0
    placeholder, section = _NAMED_SECTIONS[steps[at]]
    if error["type"] in ("model_type", "dict_type"):
        return f"Write [{'.'.join(steps[: at + 1])}.{placeholder}] on a line of its own, with its keys below."
    if error["type"] != "extra_forbidden":
        return None
    known = _known_keys(section)
    hint = did_you_mean(steps[-1], known) or f" Known here: {', '.join(known)}."
    return f"unknown key {setting('.'.join(steps))}.{hint}"


def explain_error(error: ErrorDetails) -> str:
    """Return the cause and the fix for one of pydantic's errors about a pipeline."""
    key = ".".join(step for step in error["loc"] if isinstance(step, str))
    if error["type"] == "missing":
        return f"{setting(key)} is missing. Add it."
    if explained := _explain_named_section(error):
        return explained
    if key == "fallback":
        return "`fallback` is a list of sections. Write [[fallback]], in double brackets, above each model's keys."
    if error["type"] == "model_type":
        return f"{setting(key)} is a section. Write [{key}] on a line of its own, with its keys below."
    if error["type"] == "string_pattern_mismatch":
        return f"{setting(key)} is the name of an environment variable, such as OPENAI_API_KEY, never the key itself."
    if error["type"] != "extra_forbidden":
        return f"{f'{setting(key)}: ' * bool(key)}{error['msg'].removeprefix('Value error, ')}."
    section, _, word = key.rpartition(".")
    homes = [known.rpartition(".") for known in _known_keys()]
    for home, _, known in homes:
        if known == word:
            return f"`{word}` belongs {f'under [{home}]' if home else 'above the first [section]'}. Move it there."
    siblings = [known for home, _, known in homes if home == section]
    return f"unknown key {setting(key)}." + (did_you_mean(word, siblings) or f" Known here: {', '.join(siblings)}.")
