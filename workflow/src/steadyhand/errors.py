"""The error that blames the input, as opposed to a bug."""


class InputError(ValueError):
    """A file, array or option cannot be used. The message is one line and names the cause."""
