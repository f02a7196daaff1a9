"""A mock engine server on loopback, on a thread of its own."""

import socket
import threading

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse

KEY = "test-key"


class MockServer:
    """Subclasses give `routes`. Each status in `failures` answers one coming request."""

    def __init__(self):
        self.failures = []
        self._app = Starlette(routes=self.routes())
        self._port = 0

    def guards(self, path):
        return False

    def start(self):
        listener = socket.create_server(("127.0.0.1", self._port))
        self._port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        config = uvicorn.Config(
            self._serve, interface="asgi3", lifespan="off", log_config=None, access_log=False
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        return self

    def stop(self):
        self._server.should_exit = self._server.force_exit = True
        self._thread.join()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    async def _serve(self, scope, receive, send):
        app = self._app
        sent_key = dict(scope["headers"]).get(b"authorization")
        if self.guards(scope["path"]) and sent_key != f"Bearer {KEY}".encode():
            app = JSONResponse({"message": "Invalid token"}, 401)
        elif self.failures:
            app = JSONResponse({"message": "failed at /srv/private"}, self.failures.pop(0))
        await app(scope, receive, send)
