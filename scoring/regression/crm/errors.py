"""What a world, such as the fake CRM, raises to the code under test."""


class CrmError(Exception):
    """The operation was refused and did nothing. `status` is its HTTP status."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class CrmTimeoutError(CrmError):
    """No reply came, so a write may have landed."""

    def __init__(self) -> None:
        super().__init__("The request timed out", status=504)
