"""A schema that is a pydantic model."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, RootModel, ValidationError

from extract.errors import SchemaError
from extract.records import JsonObject, Problem, Reason, Rejected
from extract.schema.layout import layout_of, may_run_python, subschemas, type_graph
from extract.schema.loaders import masking
from extract.schema.loaders.pydantic_errors import problems_of
from extract.schema.loaders.stored_values import StoredValues, WrappedSecret
from extract.schema.validation import (
    ExactValidator,
    Lookup,
    Schema,
    has_secret,
    input_schema,
    lookups_in,
    output_schema,
)
from extract.schema.versions import rules_of_model
from extract.usercode import ProjectFiles, Rules, SchemaCode, run_validators


class PythonSchema(Schema):
    """`namespace` is that of the module around the model. `stored_shape` has the types of the validated values."""

    def __init__(self, path: Path, model: type[BaseModel], namespace: dict[str, Any], code: SchemaCode) -> None:
        model.model_rebuild(_types_namespace=namespace)
        document, stored = input_schema(model), output_schema(model)
        lookups = [Lookup(name, function) for name, function in lookups_in(namespace).items()]
        if issubclass(model, RootModel) or not document.get("properties"):
            raise SchemaError(f"{path}: `{model.__name__}` has no named fields. Add one, such as `name: str`.")
        if has_secret(stored):
            raise SchemaError(
                f"{path}: a secret type would be stored as asterisks. "
                "Make that field a `str`, and let its validators return one."
            )
        _check_aliases(document, path)
        self.stored_shape = type_graph(stored)
        super().__init__(path, model.__name__, document, layout_of(self.stored_shape), lookups, code)
        self._model = model
        self._files = ProjectFiles(path.parent, model.__module__.partition(".")[0])
        self._validator = ExactValidator(model, self.shape)
        self._stored_values = StoredValues(model, self.stored_shape, self.layout)
        self._may_hang = may_run_python(model)
        if self.name in self.lookups:
            raise SchemaError(f"{path}: a look-up has the model's name, `{self.name}`. Rename one of them.")

    def may_hide(self) -> bool:
        return masking.may_hide(self._model, self._files)

    def rules(self) -> Rules:
        return rules_of_model(self._model, self.code, self._files)

    def validate(self, answer: JsonObject) -> JsonObject | Rejected:
        return run_validators(lambda: self._validate(answer), self.path, may_hang=self._may_hang)

    def _validate(self, answer: JsonObject) -> JsonObject | Rejected:
        try:
            return self._values_of(self._validator.validate(answer))
        except ValidationError as error:
            return Rejected(Reason.INVALID, problems_of(error, self))
        except WrappedSecret as secret:
            message = "a validator makes this a secret type, which would be stored as asterisks. Return a `str`."
            return Rejected(Reason.VALIDATOR_ERROR, [Problem(message, secret.path)])

    def _values_of(self, instance: BaseModel) -> JsonObject:
        return self._stored_values.of(instance)


def _check_aliases(document: JsonObject, path: Path) -> None:
    """Answers are stored by name and given by alias, so a word that is both could put a value in the wrong column."""
    for model in subschemas(document):
        properties = model.get("properties", {})
        names = {member.get("x-name", key) for key, member in properties.items()}
        for key, member in properties.items():
            if "x-name" in member and key in names:
                raise SchemaError(
                    f"{path}: `{key}` is both a field and the alias of `{member['x-name']}`. Rename one of them."
                )
