"""The server and its guard: loopback only, a token made at launch, and no other origin or host."""

import secrets
import socket
import zlib
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Self

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from jurat.apps.web import labelling, reviews
from jurat.apps.web.site import Site, page
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.people.latest_records import read_heads
from jurat.record.labelled.label_sheet import LABELS
from jurat.report.pages import render

HOST = "127.0.0.1"
MAX_FORM_BYTES = 1_000_000

_PORTS = range(20_000, 30_000)  # below those that systems hand out, and none that a browser refuses
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # each page states the rest, with its own hashes
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(site: Site) -> Flask:
    """The token starts every path. In a cookie, it would be sent to every other port of this machine too."""
    app = Flask(__name__, static_folder=None)
    app.config |= {"SITE": site, "MAX_CONTENT_LENGTH": MAX_FORM_BYTES}
    app.register_blueprint(labelling.routes, url_prefix=f"/{site.token}")
    if site.blind:
        app.add_url_rule(f"/{site.token}/", view_func=labelling.to_the_list)
    else:
        app.register_blueprint(reviews.routes, url_prefix=f"/{site.token}")

    @app.before_request
    def guard() -> Response | None:
        if _admitted(site.token):
            return None
        return Response(render("refused.html.j2", "jurat.apps.web"), 403)  # it has no link, which would hold the token

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(InputError)
    def unusable(error: InputError) -> Response:
        return page("problem.html.j2", 400, heading="This can't be shown", message=str(error))

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        return guard() or page("problem.html.j2", error.code or 500, heading=error.name, message=error.description)

    return app


def _admitted(token: str) -> bool:
    host, headers = request.headers.get("Host", ""), request.headers
    name, _, port = host.partition(":")  # any port, so that an SSH tunnel works
    is_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    return (
        name in (HOST, "localhost")
        and (not port or port.isdecimal())
        and headers.get("Origin", f"http://{host}") == f"http://{host}"
        and (is_link or headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin"))
        and secrets.compare_digest(request.path.split("/")[1].encode(), token.encode())
    )


def _bind(port: int, folder: Path) -> socket.socket:
    """A browser keeps drafts by port, so a folder gets the same one at each launch, if it is free."""
    if not port:
        with suppress(OSError):
            return socket.create_server((HOST, _PORTS[zlib.crc32(bytes(folder.resolve())) % len(_PORTS)]))
    return socket.create_server((HOST, port))


class _Quiet(WSGIRequestHandler):
    timeout = 60

    def log(self, type: str, message: str, *args: object) -> None:
        """Every line would hold the token."""


class Server:
    """Serves in the background while it is entered."""

    def __init__(
        self, out: str | Path | None = None, labels: str | Path | None = None, *, port: int = 0, blind: bool = False
    ) -> None:
        site = Site(Path(out or REVIEWS), Path(labels or LABELS), secrets.token_hex(16), blind)
        read_heads(site.folder)  # a wrong folder is said at once, and the first page finds the records read
        try:
            with _bind(port, site.folder) as bound:
                self._server = make_server(
                    HOST, port, create_app(site), threaded=True, request_handler=_Quiet, fd=bound.fileno()
                )
                self.url = f"http://{HOST}:{bound.getsockname()[1]}/{site.token}/"
        except OSError as error:
            raise InputError(f"Port {port} can't be used: {error.strerror}. Leave out --port to get any.") from None
        self._thread = Thread(target=self._server.serve_forever, args=(0.05,), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(1)  # on Windows, Ctrl-C can't end a wait that has no limit

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._thread.join()
