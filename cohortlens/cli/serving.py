"""Serving the dashboard on this computer."""

import logging
import os
import signal
import socket
import threading
import webbrowser
from urllib.parse import quote

from waitress.server import create_server as create_listener

from cohortlens.service.logs import log_as_json
from cohortlens.service.settings import Settings
from cohortlens.service.workspace import Service
from cohortlens.web.factory import create_server
from core.errors import InputError
from core.limits import MAX_FILE_BYTES

_USUAL_PORT = 8050


def serve(port: int | None, open_browser: bool) -> None:
    """Listen on loopback until Ctrl-C."""
    settings = Settings.from_environment()
    listener = _listen(port)
    if settings.campus:
        log_as_json()
    service = Service(settings)
    try:
        server = create_listener(
            create_server(service), sockets=[listener], threads=8, max_request_body_size=2 * MAX_FILE_BYTES
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page's first load always queues
        link = settings.public_url or f"http://127.0.0.1:{listener.getsockname()[1]}"
        link += "/" if settings.campus else f"/?token={quote(service.token)}"  # a campus's output is its log
        print(f"Cohortlens is running. Open this link, and keep it private:\n\n    {link}\n")
        place = "PostgreSQL" if settings.database_url else settings.data_dir
        print(f"Your classes are kept in {place}. Press Ctrl-C to stop.", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run()
    finally:
        service.close()
    os._exit(0)  # all is stored, and a kernel that is being compiled would hold up a normal exit


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _USUAL_PORT if port is None else port))
    except OSError, OverflowError:
        if port is None:
            return _listen(0)
        raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from None
