"""One warm kernel, started from this very Python, on which papermill runs notebooks."""

import json
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from laprak.errors import LaprakError
from laprak.execution.cell_errors import cell_error
from laprak.execution.handover import VARIABLE, StepContext
from laprak.execution.plan import Step
from laprak.workspace.cells import tags
from laprak.workspace.packaged import PACKAGE

STARTUP_SECONDS = 300
INSIDE = "__import__('laprak.execution.kernel_side').execution.kernel_side"
# This copy of laprak, whichever is installed. Its folder then goes last, so that it hides nothing.
LAUNCH = (
    "import sys; sys.path.insert(0, sys.argv.pop(1)); import laprak; "
    f"sys.path.append(sys.path.pop(0)); {INSIDE}.main()"
)

# A kernel that is busy in C code cannot notice that laprak was killed; the end of a pipe can.
WATCHDOG = (
    "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.stdin.read(); "
    "getattr(os, 'killpg', os.kill)(int(sys.argv[1]), 9)"
)


class Kernel:
    def __init__(self, folder: Path, setup_module: str, preloaded: Sequence[str]) -> None:
        """Returns at once: the kernel imports its libraries while the caller does other work."""
        from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
        from jupyter_client.manager import AsyncKernelManager
        from jupyter_core.utils import ensure_event_loop, run_sync

        # ZeroMQ cannot use the event loop that Windows picks by default.
        ensure_event_loop(prefer_selector_loop=True)
        self._sync, self._setup_module = run_sync, setup_module
        self._client: Any = None
        self._log, self._ports = folder / "kernel.log", folder / "ports.json"
        command = [sys.executable, "-P", "-c", LAUNCH, str(PACKAGE.parent), "{connection_file}"]
        spec = KernelSpec(
            argv=[*command, str(self._ports), *preloaded],
            language="python",
            metadata={"supported_encryption": "curve"},
        )

        class ThisPython(KernelSpecManager):
            def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
                return spec

        self._manager = AsyncKernelManager(
            connection_file=str(folder / "kernel.json"),
            kernel_spec_manager=ThisPython(),
            # Otherwise any user of this computer could subscribe to the outputs.
            transport_encryption="auto",
        )
        # The user's own start-up files and styles must not shape the results.
        (folder / "matplotlibrc").touch()
        personal = (VARIABLE, "PYTHONSTARTUP", "MATPLOTLIBRC")
        environment = {key: value for key, value in os.environ.items() if key not in personal} | {
            "IPYTHONDIR": str(folder),
            "PYTHONUTF8": "1",
            "PYTHONHASHSEED": "0",
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            # The order of a threaded sum, and so its last digit, depends on the core count.
            "OPENBLAS_NUM_THREADS": "1",
        }
        with self._log.open("wb") as log:
            run_sync(self._manager.start_kernel)(
                env=environment, cwd=str(folder), stdout=subprocess.DEVNULL, stderr=log
            )
        # The kernel picks its own ports, so this lets go of the manager's line to another.
        run_sync(self._manager.cleanup_resources)(restart=True)
        provisioner: Any = self._manager.provisioner
        self._watchdog = subprocess.Popen(
            [sys.executable, "-ISc", WATCHDOG, str(provisioner.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    async def _while_alive(self, attempt: Callable[[], Awaitable[Any]]) -> Any:
        """Repeats a short wait until it is answered, or the kernel has died."""
        deadline = time.monotonic() + STARTUP_SECONDS
        while await self._manager.is_alive() and time.monotonic() < deadline:
            with suppress(Empty):
                return await attempt()
        said = self._log.read_text(encoding="utf-8", errors="replace").strip()
        raise LaprakError(f"The Python kernel does not answer.\n{said[-1500:]}".strip())

    async def _bound_ports(self) -> Any:
        import asyncio

        with suppress(OSError, ValueError):
            return json.loads(self._ports.read_bytes())
        await asyncio.sleep(0.01)
        raise Empty

    async def _reply(self, request: str) -> Any:
        async def attempt() -> Any:
            message = await self._client.get_shell_msg(timeout=0.2)
            if message["parent_header"].get("msg_id") != request:
                raise Empty
            return message["content"]

        return await self._while_alive(attempt)

    async def _heard(self) -> None:
        """Outputs are lost until their channel's subscription has reached the kernel."""
        await self._reply(self._client.kernel_info())
        await self._client.get_iopub_msg(timeout=0.05)

    async def _ask(self, code: str) -> None:
        if self._client is None:
            self._client = self._manager.client(**await self._while_alive(self._bound_ports))
            # Without that channel, input() fails and does not wait.
            self._client.start_channels(stdin=False, hb=False)
            await self._while_alive(self._heard)
        reply = await self._reply(self._client.execute(f"{INSIDE}.{code}", silent=True))
        if reply["status"] != "ok":
            raise LaprakError(f"The kernel could not be reset: {reply['ename']}: {reply['evalue']}")

    def _call(self, code: str) -> None:
        self._sync(self._ask)(code)

    def run(self, step: Step, context: StepContext) -> dict[str, Any]:
        import nbformat
        import papermill
        from nbclient.exceptions import DeadKernelError

        from laprak.execution.engine import ENGINE

        notebook = nbformat.from_dict(
            json.loads(json.dumps(step.notebook.content | {"cells": step.cells}))
        )
        logging.getLogger("papermill").setLevel(logging.CRITICAL)
        # Compiles nbformat's schema while the kernel may still be starting.
        nbformat.validate(nbformat.v4.new_notebook())
        self._call(f"begin({context.model_dump_json()!r}, {self._setup_module!r})")
        running: list[Any] = []
        try:
            papermill.execute_notebook(
                notebook,
                None,
                step.parameters,
                engine_name=ENGINE,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                km=self._manager,
                kc=self._client,
                running=running,
            )
        except papermill.PapermillExecutionError:
            # Judged below: papermill passes sys.exit(), and fails an error that a tag allows.
            pass
        except DeadKernelError:
            raise cell_error(step, context, running[0], "DeadKernelError", "") from None
        executed = running[0]
        executed.cells = [c for c in executed.cells if "papermill-error-cell-tag" not in tags(c)]
        for cell in executed.cells:
            errors = [out for out in cell.get("outputs", ()) if out.output_type == "error"]
            if errors and "raises-exception" not in tags(cell):
                raise cell_error(step, context, executed, errors[0].ename, errors[0].evalue)
        self._call("finish()")
        return executed

    def close(self) -> None:
        """Kills it: a polite shutdown would spend a second tearing down the libraries."""
        if self._client is not None:
            self._client.stop_channels()
        self._watchdog.kill()
        self._watchdog.communicate()
        provisioner: Any = self._manager.provisioner
        if provisioner.process.poll() is None:
            self._sync(provisioner.kill)()
        self._sync(self._manager.cleanup_resources)()
        # Not a daemon, so the program cannot end before the kernel has.
        threading.Thread(target=provisioner.process.wait).start()
