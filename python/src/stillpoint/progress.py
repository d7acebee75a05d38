"""One line that says how far a fit has got: in a notebook, on a terminal, and in the log."""

import logging
import shutil
import sys
from typing import Any

_LOG = logging.getLogger("stillpoint")


class ProgressLine:
    def __init__(self) -> None:
        self._text = ""
        self._output: Any = None

    def show(self, text: str) -> None:
        if text == self._text:
            return
        self._text = text
        if text:
            _LOG.info("%s", text)
        if _in_notebook():
            self._display({"text/plain": text})
        elif sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{text[:width]}\033[K", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        self.show("")

    def _display(self, content: dict[str, str]) -> None:
        from IPython.display import display

        if self._output is None:
            self._output = display(content, raw=True, display_id=True)
        else:
            self._output.update(content, raw=True)


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")
