"""Digests of all that numba compiles into a kernel.

They are taken from values and not from files: the kernel's bytecode, the globals that it names, and
the same for each kernel that it calls. So it does not matter how a constant was imported, computed
or read, and an edit that a kernel cannot see does not compile it again.
"""

import re
import sys
from collections.abc import Iterator
from enum import EnumType
from hashlib import sha256
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any
from weakref import WeakKeyDictionary

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher

_DIGITS = 20
_TOOLCHAIN = (sys.version, numba.__version__, np.__version__)
_TOOLCHAIN_PACKAGES = {"numba", "numpy", *sys.stdlib_module_names}
_PLAIN_TYPES = {bool, int, float, str, NoneType}
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")

# A kernel keeps the globals of its first call. If a program changes one afterwards, the kernel's
# callers are compiled from both values, and must not be filed under the later one alone.
_first_digests: WeakKeyDictionary[Dispatcher, str] = WeakKeyDictionary()


def kernel_digest(kernel: Dispatcher) -> str:
    """Digest a kernel that is about to be loaded or compiled."""
    digest = _describe_kernel(kernel, enclosing=())
    _first_digests.setdefault(kernel, digest)
    return digest


def signature_digest(signature: Any, *, processor: object) -> str:
    """Digest the numba types of a kernel's arguments, and the processor that it is compiled for."""
    return _digest([_describe(signature), processor])


def _digest(description: object) -> str:
    return sha256(repr((_TOOLCHAIN, description)).encode()).hexdigest()[:_DIGITS]


def _describe(value: Any, names: tuple[str, ...] = (), enclosing: tuple[int, ...] = ()) -> object:
    """Turn a value into plain data whose `repr` is complete, and the same in every process.

    Args:
        value: Anything that a kernel can name.
        names: The names in the code that reads the value. Of a module, only these attributes matter.
        enclosing: The ids of the functions and modules being described, since they may refer to themselves.
    """
    if type(value) in _PLAIN_TYPES:
        return value
    if id(value) in enclosing:
        return value.__name__
    if isinstance(value, Dispatcher):
        return _describe_kernel(value, enclosing)
    if isinstance(value, FunctionType):
        return _describe_function(value, enclosing)
    if isinstance(value, ModuleType):
        return _describe_module(value, names, enclosing)
    if isinstance(value, CodeType):
        return _describe_code(value)
    if isinstance(value, type):
        return _describe_class(value)
    if isinstance(value, numba.types.Type):
        return _describe_numba_type(value)
    if isinstance(value, np.ndarray | np.generic):
        return [repr(value.dtype), value.shape, value.strides, sha256(value.tobytes()).hexdigest()]
    if isinstance(value, tuple | list):
        return [_describe_class(type(value)), [_describe(each, names, enclosing) for each in value]]
    if isinstance(value, dict):
        return [(_describe(key), _describe(each, names, enclosing)) for key, each in value.items()]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    return [_describe_class(type(value)), _ADDRESS.sub("", repr(value))]


def _describe_kernel(kernel: Any, enclosing: tuple[int, ...]) -> str:
    options = _describe(kernel.targetoptions)
    function = _describe_function(kernel.py_func, (*enclosing, id(kernel)))
    digest = _digest([options, function])
    first_digest = _first_digests.get(kernel, digest)
    return digest if digest == first_digest else _digest([digest, first_digest])


def _describe_function(function: FunctionType, enclosing: tuple[int, ...]) -> object:
    if _is_toolchain(function.__module__):
        return [function.__module__, function.__qualname__]
    names = tuple(_names_in(function.__code__))
    global_values = {name: function.__globals__[name] for name in names if name in function.__globals__}
    closure_values = [cell.cell_contents for cell in function.__closure__ or ()]
    parts = [function.__code__, function.__defaults__, function.__kwdefaults__, global_values, closure_values]
    return _describe(parts, names, (*enclosing, id(function)))


def _describe_module(module: ModuleType, names: tuple[str, ...], enclosing: tuple[int, ...]) -> object:
    if _is_toolchain(module.__name__):
        return module.__name__
    attributes = {name: getattr(module, name) for name in names if hasattr(module, name)}
    return _describe(attributes, names, (*enclosing, id(module)))


def _describe_code(code: CodeType) -> object:
    """Leave out the line numbers, so that an edit further up in the file changes nothing."""
    return [code.co_code, code.co_argcount, code.co_varnames, code.co_names, _describe(code.co_consts)]


def _describe_class(kind: type) -> object:
    """Give the members of an enumeration and the fields of a named tuple, whose order is compiled in."""
    if isinstance(kind, EnumType):
        members: Any = kind.__members__
        return [kind.__qualname__, repr(dict(members))]
    if hasattr(kind, "_field_defaults"):
        return [kind.__module__, kind.__qualname__, getattr(kind, "_fields", ()), _describe(kind._field_defaults)]
    return [kind.__module__, kind.__qualname__]


def _describe_numba_type(numba_type: numba.types.Type) -> object:
    """Add what a type's name leaves out: a tuple's class and members, and a kernel that is an argument."""
    details = [getattr(numba_type, detail, None) for detail in ("instance_class", "types", "dispatcher")]
    return [_ADDRESS.sub("", str(numba_type)), _describe(details)]


def _names_in(code: CodeType) -> Iterator[str]:
    """Yield the names of the globals and attributes that a function and its inner functions use."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_toolchain(module_name: str | None) -> bool:
    return (module_name or "").partition(".")[0] in _TOOLCHAIN_PACKAGES
