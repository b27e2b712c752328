"""Holding an answer to the user's JSON Schema."""

import json
import re
from typing import Any

from jsonschema import SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from runner.errors import BadInput
from runner.wire.nesting import parse_shallow


class Misfit(Exception):
    """The answer does not fit, and this says where."""


def check_schema(schema: dict[str, Any]) -> None:
    try:
        validator_for(schema).check_schema(schema)
    except SchemaError as error:
        raise BadInput(f"The schema is not valid at {error.json_path}: {error.message}.") from error
    if outside := re.search(r'"\$ref": "([^#"][^"]*)"', json.dumps(schema)):
        raise BadInput(f"The schema refers to {outside[1]}; put what it needs in the file itself, under $defs.")


def fitted(answer: Any, schema: dict[str, Any]) -> Any:
    """The answer as JSON. Models send it as text, in a code fence or bare, or as the value itself."""
    readings = [answer]
    if isinstance(answer, str):
        try:
            readings.insert(0, parse_shallow(re.sub(r"^```\w*|```$", "", answer.strip()), parse_constant=_refuse))
        except ValueError:
            if schema.get("type") != "string":
                raise Misfit("it is not JSON") from None
    # An empty registry, so that nothing is ever fetched.
    validator = validator_for(schema)(schema, registry=Registry())
    try:
        errors = [best_match(validator.iter_errors(reading)) for reading in readings]
    except RecursionError as error:
        raise BadInput("The schema refers to itself without end; correct its $ref.") from error
    except Unresolvable as error:
        raise BadInput(f"The schema refers to {error.ref}, which it does not hold.") from error
    if None in errors:
        return readings[errors.index(None)]
    raise Misfit(f"at {errors[0].json_path}, {errors[0].message[:300]}")


def _refuse(constant: str) -> None:
    raise ValueError(constant)
