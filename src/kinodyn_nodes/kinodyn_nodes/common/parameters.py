"""A node's parameters, declared once as a pydantic model and checked at start-up."""

from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from kinodyn.errors import InvalidInput

# A launch file passes every argument on, and leaves those that the user omitted empty.
NOT_GIVEN = ""


class Settings(BaseModel):
    """The base of each node's `Parameters`. Text is converted, and empty text means that none was given."""

    CHANGEABLE: ClassVar[tuple[str, ...]] = ()
    """The parameters that can be set while the node runs."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


SettingsT = TypeVar("SettingsT", bound=Settings)


def has_default_value(field: FieldInfo) -> bool:
    """Tell whether a parameter has a default that ROS can hold, which None and an empty list are not."""
    return not field.is_required() and field.default not in (None, ())


def read_parameters(node: Node, declaration: type[SettingsT]) -> SettingsT:
    """Declare each field of `declaration` as a parameter of `node`, and return their values.

    Raises:
        InvalidInput: A parameter is missing or out of bounds. The message names every such parameter.
    """
    values = {}
    for name, field in declaration.model_fields.items():
        is_fixed = name not in declaration.CHANGEABLE
        descriptor = ParameterDescriptor(description=field.description, read_only=is_fixed, dynamic_typing=True)
        default = field.default if has_default_value(field) else NOT_GIVEN
        values[name] = node.declare_parameter(name, default, descriptor).value
    try:
        return check_parameters(declaration, values)
    except InvalidInput as error:
        raise InvalidInput(f"{node.get_name()}: {error}") from None


def check_parameters(declaration: type[SettingsT], values: dict[str, Any]) -> SettingsT:
    """Convert the values that ROS holds, or raise `InvalidInput`."""
    try:
        return declaration(**{name: value for name, value in values.items() if value not in (NOT_GIVEN, None)})
    except ValidationError as error:
        raise InvalidInput(_explain(error, declaration)) from None


def _explain(error: ValidationError, declaration: type[Settings]) -> str:
    explanations = []
    for problem in error.errors():
        name = str(problem["loc"][0])
        if problem["type"] == "missing":
            explanations.append(f"give the parameter {name}. {declaration.model_fields[name].description}")
        else:
            explanations.append(f"parameter {name} is {problem['input']!r}: {problem['msg']}")
    return "; ".join(explanations)
