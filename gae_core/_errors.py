"""The one error that bad data raises."""


class InputError(ValueError):
    """Data that cannot be used. The message says what is wrong, where, and how to fix it.

    Attributes:
        field: The input at fault, such as ``"rewards"``, where there is just one.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
