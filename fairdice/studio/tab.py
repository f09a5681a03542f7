"""What belongs to one tab of the browser, and the files that are dropped into it."""

import hashlib
import json
import shutil
import tempfile
import uuid
import weakref
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

from nicegui import ui

from fairdice.files import write_atomically
from fairdice.studio.calls import safe_name

Value = TypeVar("Value")

_open: dict[str, "Tab"] = {}  # by the key in each one's address
_closed: deque[tuple[str, dict[str, Any]]] = deque(maxlen=8)  # what the latest held; each may hold a mesh


class Tab:
    """A reload makes a new one. It starts from a copy of what the old one held, and so does a duplicate."""

    def __init__(self, home: Path, query: dict[str, str]) -> None:
        self.home, self.query, self._client = home, query, ui.context.client
        self.folder = Path(tempfile.mkdtemp(prefix="fairdice-studio-"))
        self._client.on_delete(weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True))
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

    def _held(self) -> dict[str, Any]:
        return self._inherited | {name: current() for name, current in self._getters.items()}

    def _close(self) -> None:
        _closed.append((self._key, _open.pop(self._key)._held()))

    def remember(self, **settings: object) -> None:
        """In the page's address, so that a reload comes back to them."""
        self.query |= {name: str(value) for name, value in settings.items()}
        self._client.run_javascript(
            f"history.replaceState(null, '', {json.dumps('?' + urlencode(self.query))})"
        )

    def put(self, name: str, content: bytes) -> Path:
        """A copy of a dropped file in a new folder, which lasts as long as the tab."""
        return write_atomically(Path(tempfile.mkdtemp(dir=self.folder)) / safe_name(name), content)

    def keep(self, copy: Path) -> Path:
        """A lasting copy of a font or a logo: a saved die refers to it."""
        content = copy.read_bytes()
        kept = self.home / "lettering" / hashlib.sha256(content).hexdigest()[:12] / copy.name
        return kept if kept.is_file() else write_atomically(kept, content)
