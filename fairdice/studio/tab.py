"""What belongs to one tab of the browser, and the files that are dropped into it."""

import json
import tempfile
import uuid
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

from nicegui import ui

from fairdice.files import write_atomically
from fairdice.studio.calls import safe_name
from fairdice.studio.work import Job

Value = TypeVar("Value")

_open: dict[str, "Tab"] = {}  # by the key in each one's address
_closed: deque[tuple[str, dict[str, Any]]] = deque(maxlen=8)  # what the latest held; each may hold a mesh


class Tab:
    """A reload makes a new one. It starts from a copy of what the old one held, and so does a duplicate."""

    def __init__(self, home: Path, scratch: Path, query: Mapping[str, str]) -> None:
        """`home` lasts, and `scratch` goes when the studio ends."""
        self.home, self.folder, self._client = home, scratch, ui.context.client
        self.query = {name: value for name, value in query.items() if name != "token"}
        earlier, self._key = query.get("tab", ""), uuid.uuid4().hex[:8]
        self._inherited = _open[earlier]._held() if earlier in _open else dict(_closed).get(earlier, {})
        self._getters: dict[str, Callable[[], Any]] = {}
        _open[self._key] = self
        self._client.on_delete(self._close)
        self.remember(tab=self._key)

    def carried(self, name: str, current: Callable[[], Value], usual: Value) -> Value:
        """What `current` gave before the reload, or else `usual`. It must give nothing that will change."""
        self._getters[name] = current
        return self._inherited.get(name, usual)

    def carry(self, group: str, fields: Mapping[str, Any]) -> None:
        """Give these fields the values that they had before the reload. Do so before they are followed."""
        earlier: dict[str, Any] = self.carried(
            group, lambda: {name: field.value for name, field in fields.items()}, {}
        )
        for name in earlier.keys() & fields.keys():
            fields[name].value = earlier[name]

    def remember(self, is_new_step: bool = False, **settings: object) -> None:
        """In the page's address, so that a reload comes back to them. The browser's Back undoes a step."""
        self.query |= {name: str(value) for name, value in settings.items()}
        how, address = "push" if is_new_step else "replace", json.dumps(f"?{urlencode(self.query)}")
        self._client.run_javascript(f"history.{how}State(null, '', {address})")

    def put(self, name: str, content: bytes) -> Path:
        """A copy of a dropped file, in a folder of its own."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        return write_atomically(folder / safe_name(name), content)

    def _held(self) -> dict[str, Any]:
        return self._inherited | {name: current() for name, current in self._getters.items()}

    def _close(self) -> None:
        held = _open.pop(self._key)._held()
        _closed.append((self._key, held))
        for name, job in held.items():
            if isinstance(job, Job) and not any(tab._held().get(name) is job for tab in _open.values()):
                job.task.cancel()
