"""The library's failures as Python's exceptions."""

import enum
import errno
import os


class InputError(OSError, ValueError):
    """A frame or file is damaged, of a kind that is not supported, or does not fit the others."""

    __module__ = "rensha"


class Status(enum.IntEnum):
    """rn_status."""

    ARGUMENT = 1
    INPUT = 2
    OUTPUT = 3
    UNSUPPORTED = 4
    MEMORY = 5


def _file_error(status: int, message: str) -> OSError:
    """A message about a file ends in the system's own words, if the system refused."""
    path, found, _ = message.partition(": exists already")
    if found:
        return FileExistsError(errno.EEXIST, "File exists; force=True replaces it", path)
    for code in errno.errorcode:
        if message.endswith(f": {os.strerror(code)}"):
            path = message.removesuffix(f": {os.strerror(code)}").removesuffix(": cannot write")
            return OSError(code, os.strerror(code), path)
    return InputError(message) if status == Status.INPUT else OSError(message)


def make_error(status: int, text: bytes, uses_files: bool) -> Exception:
    message = os.fsdecode(text)
    match status:
        case Status.ARGUMENT:
            return ValueError(message)
        case Status.INPUT | Status.OUTPUT:
            return _file_error(status, message)
        case Status.UNSUPPORTED if uses_files:
            return InputError(message)
        case Status.UNSUPPORTED if ", but must be " in message:  # an element type
            return TypeError(message)
        case Status.MEMORY:
            return MemoryError(message)
        case _:
            return RuntimeError(message)
