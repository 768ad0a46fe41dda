"""A node's parameters, declared once as a pydantic model and checked at start-up."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from kinodyn.errors import InvalidInput

# A launch file passes every argument on, and leaves those that the user omitted empty.
_NOT_GIVEN = ""


class Settings(BaseModel):
    """The base of each node's `Parameters`. Text is converted, and empty text means that none was given."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


SettingsT = TypeVar("SettingsT", bound=Settings)


def has_default_value(field: FieldInfo) -> bool:
    """Tell whether a parameter has a default that ROS can hold, which None and an empty list are not."""
    return not field.is_required() and field.default not in (None, ())


def read_parameters(node: Node, declaration: type[SettingsT]) -> SettingsT:
    """Declare each field of `declaration` as a read-only parameter of `node`, and return their values.

    Raises:
        InvalidInput: A parameter is missing or out of bounds. The message names every such parameter.
    """
    given = {}
    for name, field in declaration.model_fields.items():
        descriptor = ParameterDescriptor(description=field.description, read_only=True, dynamic_typing=True)
        default = field.default if has_default_value(field) else _NOT_GIVEN
        value = node.declare_parameter(name, default, descriptor).value
        if value not in (_NOT_GIVEN, None):
            given[name] = value
    try:
        return declaration(**given)
    except ValidationError as error:
        raise InvalidInput(f"{node.get_name()}: {_explain(error, declaration)}") from None


def _explain(error: ValidationError, declaration: type[Settings]) -> str:
    explanations = []
    for problem in error.errors():
        name = str(problem["loc"][0])
        if problem["type"] == "missing":
            explanations.append(f"give the parameter {name}. {declaration.model_fields[name].description}")
        else:
            explanations.append(f"parameter {name} is {problem['input']!r}: {problem['msg']}")
    return "; ".join(explanations)
