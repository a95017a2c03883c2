"""What a cell prints. ipykernel flushes several times a cell, and each waits for another thread."""

from ipykernel.iostream import OutStream


class LazyStream(OutStream):
    _has_news = False

    def write(self, string: str) -> int | None:  # type: ignore[override]
        written = super().write(string)
        self._has_news = True
        return written

    def flush(self) -> None:
        if self._has_news:
            self._has_news = False
            super().flush()
