"""The base of every group of settings: frozen, with no unknown keys, and one-line errors."""

from types import NoneType
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from corecircuit.errors import InputError, suggestion

Seed = Annotated[int, Field(ge=0, lt=2**63)]
Several = BeforeValidator(lambda value: (value,) if isinstance(value, str | int | float) else value)


def merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key, and anything else in `over` replaces what `base` has."""
    nested = {
        key: merged(base[key], value)
        for key, value in over.items()
        if isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    return base | over | nested


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        validate_default=True,  # so that a default and the same value given are stored alike
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _nulls(cls, values: Any) -> Any:
        """Snakemake's command line gives null as text."""
        if not isinstance(values, dict):
            return values
        optional = [key for key, field in cls.model_fields.items() if NoneType in get_args(field.annotation)]
        return values | {
            key: None for key in optional if isinstance(values.get(key), str) and values[key] == "null"
        }

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """These settings, or an InputError that names the first one at fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
        key = ".".join(str(part) for part in fault["loc"])
        if fault["type"] == "extra_forbidden":
            advice = suggestion(str(fault["loc"][-1]), cls.known_keys())
            raise InputError(f"Unknown setting '{key}'.{advice} config/README.md lists the settings.")
        cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
        if isinstance(fault["input"], dict):
            raise InputError(f"Settings{f' under {key!r}' if key else ''}: {cause}.")
        raise InputError(f"Setting '{key}' cannot be {fault['input']!r}: {cause[0].lower()}{cause[1:]}.")

    @classmethod
    def known_keys(cls) -> list[str]:
        """The keys here and in nested settings, the latter by their dotted paths."""
        keys = list(cls.model_fields)
        for key, field in cls.model_fields.items():
            for kind in (field.annotation, *get_args(field.annotation)):
                if isinstance(kind, type) and issubclass(kind, Settings):
                    keys += [f"{key}.{inner}" for inner in kind.known_keys()]
        return keys


class Seeded(Settings):
    seed: Seed = 1
    """Equal seeds give equal results."""
