"""The error that bad input raises."""


class InputError(ValueError):
    """A file or an option cannot be used. The message names the cause and the remedy, for a teacher."""
