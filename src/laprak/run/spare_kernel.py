"""Between two builds of a watch, the next kernel imports its libraries. Each is used once."""

import tempfile
from pathlib import Path

from laprak.execution.kernel import Kernel
from laprak.run.analysis import start_kernel


class SpareKernel:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._waiting: Kernel | None = None

    def _start(self) -> Kernel:
        return start_kernel(Path(tempfile.mkdtemp(dir=self._folder.name)))

    def prepare(self) -> None:
        self._waiting = self._waiting or self._start()

    def take(self) -> Kernel:
        kernel, self._waiting = self._waiting or self._start(), None
        return kernel

    def close(self) -> None:
        if self._waiting:
            self._waiting.close()
        self._folder.cleanup()
