"""The web server, and the page that holds the three views."""

import functools
import socket
import webbrowser
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from threading import Event, Thread

import uvicorn
from fastapi import FastAPI, Request, Response
from nicegui import core, ui

from fairdice.report.html.render import painter_script
from fairdice.studio import workers
from fairdice.studio.design.view import DesignView
from fairdice.studio.guard import Guard
from fairdice.studio.mesh.view import MeshView
from fairdice.studio.rolls.view import RollsView
from fairdice.studio.run import LOOPBACK
from fairdice.studio.tab import Tab

_VIEWS = {"design": "Design a die", "mesh": "Check my mesh", "rolls": "Check my rolls"}
_RECONNECT_SECONDS = 20  # after which a tab counts as closed, and its work is stopped
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><path fill="#1f66b0" '
    'd="M16 1l13 7.5v15L16 31 3 23.5v-15z"/><path fill="#fff" d="M16 8l8 13H8z"/></svg>'
)


def serve(listener: socket.socket, home: Path, browser: bool) -> None:
    """Until interrupted. The server has a thread of its own, since a notebook's already runs a loop."""
    port, app, ended = listener.getsockname()[1], _app(), Event()
    app.state.home = home
    config = uvicorn.Config(
        Guard(app, port), log_level="warning", ws="wsproto", proxy_headers=False, timeout_graceful_shutdown=1
    )
    server, address = uvicorn.Server(config), f"http://{LOOPBACK}:{port}/"

    def run() -> None:
        try:
            server.run([listener])
        finally:
            ended.set()

    Thread(target=run, name="fairdice-studio", daemon=True).start()
    try:
        print(f"The studio is at {address} until you press Ctrl-C.", flush=True)
        if browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        while not ended.wait(0.2):  # on Windows, a wait without a limit does not see Ctrl-C
            pass
    finally:
        server.should_exit = True
        with suppress(KeyboardInterrupt):
            ended.wait(5)
        workers.kill_all()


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
        _lay_out(Tab(app.state.home, dict(request.query_params)))

    ui.add_css((files("fairdice.studio") / "style.css").read_text(encoding="utf-8"), shared=True)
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


def _lay_out(tab: Tab) -> None:
    """A view is built when it is first opened, and then keeps what was entered."""
    builders = {"design": DesignView, "mesh": MeshView, "rolls": RollsView}

    def open_view(name: str) -> None:
        tab.remember(view=name)
        for other, panel in panels.items():
            panel.set_visibility(other == name)
            buttons[other].props["aria-current"] = "page" if other == name else "false"
        if build := builders.pop(name, None):
            with panels[name]:
                build(tab)

    ui.colors(primary="#1f66b0")
    with ui.element("header").classes("top"):
        ui.html(_ICON, sanitize=False).classes("logo").props("aria-hidden=true")
        ui.label("fairdice studio").classes("name").props("role=heading aria-level=1")
        with ui.element("nav"):
            buttons = {
                name: ui.button(title, color=None, on_click=functools.partial(open_view, name)).props("flat")
                for name, title in _VIEWS.items()
            }
    panels = {name: ui.element("div").classes(f"view {name}") for name in _VIEWS}
    open_view(tab.query["view"] if tab.query.get("view") in _VIEWS else "design")
