"""The error that bad data raises."""


class InputError(ValueError):
    """Data that cannot be used. The message says what is wrong, where, and how to fix it.

    Attributes:
        field: The input at fault, such as ``"rewards"``, where there is just one.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class NothingYet(InputError):
    """The files hold no runs, as before a training has logged its first reward."""


class EmptyFile(InputError):
    """A file has at most a header."""
