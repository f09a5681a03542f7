"""The web server, and the page that holds the views."""

import functools
import signal
import socket
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

import uvicorn
from fastapi import FastAPI, Request, Response
from nicegui import core, ui

from fairdice.report.html.render import blocks_style, painter_script
from fairdice.studio import workers
from fairdice.studio.calipers import CalipersView
from fairdice.studio.design.view import design_view
from fairdice.studio.guard import Guard
from fairdice.studio.mesh import MeshView
from fairdice.studio.rolls.pasting import Pasting
from fairdice.studio.rolls.store import Store
from fairdice.studio.rolls.tapping import Tapping
from fairdice.studio.state import State, watch
from fairdice.studio.widgets import Address, Notice, box

_VIEWS: dict[str, tuple[str, Callable[..., object]]] = {
    "design": ("Design a die", design_view),
    "mesh": ("Check my mesh", MeshView),
    "rolls": ("Tap in rolls", Tapping),
    "log": ("Check a log", Pasting),
    "calipers": ("Use calipers", CalipersView),
}
_RECONNECT_SECONDS = 20  # after which a tab counts as closed
_ICON, _STYLE, _SCRIPT = (
    (files(__package__) / name).read_text("utf-8") for name in ("icon.svg", "style.css", "page.js")
)


def serve(listener: socket.socket, home: Path, browser: bool) -> None:
    """Until interrupted. The server has a thread of its own, since a notebook's already runs a loop."""
    app, ended = _app(), Event()
    guard = Guard(app, *listener.getsockname())
    config = uvicorn.Config(
        guard, log_level="warning", ws="wsproto", proxy_headers=False, timeout_graceful_shutdown=3
    )
    server = uvicorn.Server(config)

    def run() -> None:
        try:
            server.run([listener])
        finally:
            ended.set()

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory("-fairdice", ignore_cleanup_errors=True)))
        stack.callback(workers.kill_all)
        for name in ("SIGHUP", "SIGTERM"):  # closing the terminal tidies up as Ctrl-C does
            with suppress(AttributeError, ValueError):  # on Windows; outside the main thread
                number = getattr(signal, name)
                if signal.getsignal(number) == signal.SIG_DFL:  # and not under nohup
                    stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        app.state.kept = {name: State(home / "views" / name, scratch / name) for name in _VIEWS}, Store(home)
        Thread(target=run, name="fairdice-studio", daemon=True).start()
        try:
            print(f"The studio is at {guard.address} until you press Ctrl-C.", flush=True)
            if browser:
                _open_browser(guard.address, scratch)
            while not ended.wait(0.2):  # on Windows, a wait without a limit does not see Ctrl-C
                pass
        finally:
            server.should_exit = True
            with suppress(KeyboardInterrupt):
                ended.wait(5)


def _open_browser(address: str, private: Path) -> None:
    """By way of a file, as Jupyter does: other accounts can read the browser's command line."""
    page = private / "open.html"
    page.write_text(
        f'<meta http-equiv="refresh" content="0;url={address}"><a href="{address}">The studio</a>'
    )
    Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()


@functools.cache
def _app() -> FastAPI:
    """NiceGUI allows one in a process."""
    app = FastAPI(openapi_url=None)

    @app.get("/painter.js")
    def painter() -> Response:
        names = "unpackScene, turnable, replayable, after, turnAbout, unit, dot"
        return Response(f"{painter_script()}\nexport {{ {names} }};", media_type="text/javascript")

    @ui.page("/")
    async def page(request: Request) -> None:
        _lay_out(Address(request.query_params), *app.state.kept)

    ui.add_css(blocks_style() + _STYLE, shared=True)
    ui.add_head_html(f"<script>{_SCRIPT}</script>", shared=True)
    for field in (ui.input, ui.number, ui.select, ui.textarea):
        field.default_props("outlined dense stack-label hide-bottom-space")
    ui.button.default_props("no-caps unelevated")
    # Work has its own bar, and ripples only cost frames.
    core.app.config.quasar_config |= {"loadingBar": {"skipHijack": True}, "ripple": False}
    ui.run_with(
        app,
        title="fairdice studio",
        favicon=_ICON,
        dark=None,
        language="en-US",
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=_RECONNECT_SECONDS,
        message_history_length=200,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return app


def _lay_out(address: Address, states: dict[str, State], store: Store) -> None:
    """A view is built when it is first opened."""

    def open_view(name: str, is_new_step: bool = False) -> None:
        name = name if name in _VIEWS else "design"
        address.remember(is_new_step and name != address.query["view"], view=name)
        for other, panel in panels.items():
            panel.set_visibility(other == name)
            buttons[other].props["aria-current"] = "page" if other == name else "false"
        if not list(panels[name]):
            states[name].read()
            with panels[name]:
                _VIEWS[name][1](states[name], *[store, address] * (name == "rolls"))

    ui.colors(primary="#1f66b0")
    with box("top", "header"):
        ui.html(_ICON, sanitize=False).classes("logo").props("aria-hidden=true")
        ui.label("fairdice studio").classes("name").props("role=heading aria-level=1")
        with box("", "nav"):
            buttons = {name: ui.button(view[0], color=None).props("flat") for name, view in _VIEWS.items()}
    for name, button in buttons.items():
        button.on_click(functools.partial(open_view, name, True))
    watch(lambda: " ".join(state.trouble for state in states.values()).strip(), Notice().show)
    panels = {name: box(f"view {name}") for name in _VIEWS}
    ui.on("back", lambda event: open_view(str(event.args)))
    open_view(address.query.get("view", ""))
