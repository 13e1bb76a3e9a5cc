"""The one error that users are meant to see, and how other expected failures are told."""

import errno

ERROR_PREFIX = "error: "
NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NO_SPACE_FIX = "Make room for the results, then run the same command to resume."


class InputError(ValueError):
    """A file or setting cannot be used. The message names it, the cause and the fix."""


def explain(error: Exception) -> str:
    """An expected failure, for the user."""
    if isinstance(error, MemoryError):
        return "out of memory. Use fewer --cores, larger sites, or a smaller region."
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    where = f"{error.filename}: " if error.filename else ""
    fix = NO_SPACE_FIX if error.errno in NO_SPACE else "Check the path and its permissions."
    return f"{where}{error.strerror}. {fix}"
