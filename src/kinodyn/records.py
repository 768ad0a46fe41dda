"""Named records: NumPy structured arrays, which compiled code reads and writes by field name."""

from types import SimpleNamespace
from typing import Any

import numpy as np

Record = Any
"""One element of a structured array. In compiled code its fields are attributes."""


def as_numbers(records: np.ndarray, number: type = np.float64) -> np.ndarray:
    """View records whose fields all hold one type of number as an array with one more axis."""
    return records[..., None].view(number)


def as_records(numbers: np.ndarray, record: np.dtype) -> np.ndarray:
    """View the last axis of a contiguous array as one record. This undoes `as_numbers`."""
    return numbers.view(record)[..., 0]


def column_names(record: np.dtype, name: str = "") -> list[str]:
    """Name each number of a record, in order, such as `foot.heel.velocity[2]`."""
    if record.names:
        prefix = f"{name}." if name else ""
        return [column for field in record.names for column in column_names(record[field], prefix + field)]
    if record.shape:
        elements = (f"{name}{list(index)}" for index in np.ndindex(record.shape))
        return [column for element in elements for column in column_names(record.base, element)]
    return [name]


def split_columns(numbers: Any, record: np.dtype) -> SimpleNamespace:
    """Cut the last axis of an array or a tensor into a record's fields, which each keep that axis."""
    fields = {}
    start = 0
    for name in record.names or ():
        stop = start + len(column_names(record[name]))
        fields[name] = numbers[..., start:stop]
        start = stop
    return SimpleNamespace(**fields)
