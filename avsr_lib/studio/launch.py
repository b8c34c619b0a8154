"""Starting and stopping the studio."""

import asyncio
import secrets
import shutil
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Self

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from avsr_lib.errors import AvsrError
from avsr_lib.studio.server import application
from avsr_lib.studio.session import Session

# A browser remembers leave to use the camera for each port, so the same one is tried first.
_USUAL_PORT = 8737


class Studio:
    """Serve the studio's page in the background, on this computer alone.

    Parameters
    ----------
    folder
        Where the takes and the model are kept: a new folder, or a corpus.
    port
        By default 8737, or any free port if that is taken. 0 is any free port.
    browser
        Whether to open the page in the default browser.

    Attributes
    ----------
    url
        The page's address. It holds a secret, which is new each time.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder, Studio(folder, port=0, browser=False) as page:
    ...     page.url.startswith("http://127.0.0.1:")
    True
    """

    def __init__(
        self, folder: Path | str, *, port: int | None = None, browser: bool = True
    ) -> None:
        self.folder = Path(folder).expanduser().resolve()
        if self.folder.exists() and not self.folder.is_dir():
            raise AvsrError(f"{folder}: is a file; name a folder for the takes and the model")
        listener = _listen(port)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            listener.close()
            raise AvsrError(f"{folder}: cannot be made ({error.strerror})") from error
        token, port = secrets.token_hex(16), listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/{token}/"
        self._stopping = threading.Event()
        self._thread = threading.Thread(
            target=asyncio.run, args=(self._serve(listener, token),), name="studio", daemon=True
        )
        self._thread.start()
        if browser:
            # A browser that runs in the terminal does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def wait(self) -> None:
        """Serve until Ctrl-C, or until another thread calls `stop`."""
        try:
            # On Windows, Ctrl-C does not end a wait that has no limit.
            while self._thread.is_alive() and not self._stopping.wait(0.5):
                pass
        except KeyboardInterrupt:
            pass
        self.stop()

    def stop(self) -> None:
        """Stop serving. Every take, and the model, is already in the folder."""
        self._stopping.set()
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"Studio({str(self.folder)!r}, url={self.url!r})"

    async def _serve(self, listener: socket.socket, token: str) -> None:
        session = Session(self.folder, Path(tempfile.mkdtemp(prefix="avsr-studio-")))
        server = HTTPServer(application(session, token, listener.getsockname()[1]))
        try:
            server.add_socket(listener)
            session.begin(session.load_model())
            while not self._stopping.is_set():
                await asyncio.sleep(0.1)
            server.stop()
            session.publish({"type": "stopped"})
            await server.close_all_connections()
        finally:
            session.close()
            shutil.rmtree(session.scratch, ignore_errors=True)


def _listen(port: int | None) -> socket.socket:
    try:
        return bind_sockets(_USUAL_PORT if port is None else port, "127.0.0.1")[0]
    except OSError as error:
        if port is None:
            return _listen(0)
        raise AvsrError(f"port {port} cannot be used ({error.strerror}); choose another") from error
