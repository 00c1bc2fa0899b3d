"""The two ways in which work stops without a fault of the program."""


class InputError(ValueError):
    """A wrong input. The message says where, what and how to mend it, and is shown to the user as it is."""


class Cancelled(Exception):
    """The user stopped the job."""


def explain(error: BaseException) -> str:
    """One line for the user about why work failed."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "This computer ran out of memory. Use fewer cells or fewer workers."
    return f"Unexpected {type(error).__name__}: {error}"
