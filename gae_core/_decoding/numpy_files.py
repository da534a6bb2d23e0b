"""NumPy's .npy and .npz files, read without pickle and sized before anything is allocated."""

import io
import math
import tokenize
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from gae_core import _limits
from gae_core._decoding.archives import zip_members
from gae_core._errors import InputError
from gae_core._finding import Finding
from gae_core._numbers import listed

NPY_MAGIC = b"\x93NUMPY"


def read_arrays(data: bytes, name: str) -> tuple[dict[str, NDArray[Any]], list[Finding]]:
    """Return the read-only arrays of a file, by name. That of a .npy is named after the file.

    Arrays of Python objects are never loaded: a finding names those of a .npz.
    """
    if data.startswith(NPY_MAGIC):
        found = {PurePosixPath(name).stem: _array(data, name)}
    else:
        found = {
            member.removesuffix(".npy"): _array(read(), f"{name}, array {member}")
            for member, read in zip_members(data, name)
            if member.endswith(".npy")
        }
    arrays = {key: array for key, array in found.items() if array is not None}
    pickled = [key for key in found if key not in arrays]
    if not found:
        raise InputError(f"{name} holds no arrays. Save them with numpy.savez.")
    if not pickled:
        saves = data.count(NPY_MAGIC) if data.startswith(NPY_MAGIC) else 1
        message = (
            f"{name} holds {saves:,} arrays that were saved one after another. As with numpy.load, "
            "only the first was read. Join them, or save each under a name with numpy.savez."
        )
        return arrays, [Finding("array_skipped", "warning", message)] * (saves > 1)
    message = (
        f"{name}: {listed(pickled)} holds pickled Python objects, which can run code and are never "
        "loaded. Save plain arrays of numbers, one per run if their lengths differ."
    )
    if not arrays:
        raise InputError(message)
    return arrays, [Finding("pickle_skipped", "warning", message)]


def _array(data: bytes, name: str) -> NDArray[Any] | None:
    """Return a view of the bytes, or None for pickled objects."""
    stream = io.BytesIO(data)
    try:
        first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(stream)
        if dtype.hasobject:
            return None
        count = math.prod(shape)
        if min(shape, default=0) < 0 or max([count, *shape]) > _limits.POINTS:
            raise InputError(
                f"{name} has shape {shape}, and the limit is {_limits.POINTS:,} values. "
                "Save a part of it."
            )
        values = np.frombuffer(data, dtype, count, stream.tell())
        return values.reshape(shape, order="F" if fortran_order else "C")
    except InputError:
        raise
    except (ValueError, TypeError, SyntaxError, OverflowError, tokenize.TokenError):
        raise InputError(f"{name} is cut off or damaged. Save it again with NumPy.") from None
