"""A file server on 127.0.0.1 that honours ranges, and misbehaves on request.

with serve(folder) as server:
    server.faults += [Fault(cut_after=100), Fault(status=503)]   # the next two replies
    download(server.url("wiki.en.vec"), destination)
"""

import hashlib
import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit


@dataclass
class Fault:
    """How one reply departs from a sound one. A header set to None is left out."""

    status: int | None = None
    body: bytes | None = None
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None
    stall: bool = False  # keep the connection open and silent after the cut
    ignore_range: bool = False
    ignore_if_range: bool = False
    delay: float = 0.0


class Server(ThreadingHTTPServer):
    """Finds a file by the last part of the path, so public addresses need only a new host.

    It also answers as the Hugging Face Hub, with the subfolders as those of any data set.
    """

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = Path(folder)
        self.faults = []
        self.requests = []  # (file name, headers), in order
        self.closing = threading.Event()

    def url(self, name=""):
        return f"http://127.0.0.1:{self.server_port}/{name}"

    @property
    def as_hub(self):
        """The environment in which huggingface_hub asks this server."""
        home = str(self.folder / "hub-home")
        return {"HF_ENDPOINT": self.url().rstrip("/"), "HF_HOME": home, "HF_HUB_OFFLINE": "0"}


@contextmanager
def serve(folder):
    with Server(folder) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        if listing := re.fullmatch(r"/api/datasets/[^/]+/[^/]+/tree/\w+/(.+)", path):
            return self._list(listing[1])
        in_hub = re.fullmatch(r"/datasets/[^/]+/[^/]+/resolve/(\w+)/(.+)", path)
        name = in_hub[2] if in_hub else PurePosixPath(path).name
        fault = Fault()
        if self.command == "GET":
            self.server.requests.append((name, self.headers))
            fault = self.server.faults.pop(0) if self.server.faults else fault
        self.server.closing.wait(fault.delay)
        file = self.server.folder / name
        if fault.body is None and not file.is_file():
            return self.send_error(404)
        status, headers, body = self._part(
            file.read_bytes() if fault.body is None else fault.body, fault
        )
        headers |= {"X-Repo-Commit": in_hub[1]} if in_hub else {}
        with suppress(ConnectionError):  # a client that wants only the head hangs up
            self.send_response(fault.status or status)
            for header, value in (headers | fault.headers).items():
                if value is not None:
                    self.send_header(header, value)
            self.end_headers()
            self.wfile.write(body[: fault.cut_after] if self.command == "GET" else b"")
        if fault.stall:
            self.server.closing.wait()
        return None

    do_HEAD = do_GET

    def _list(self, folder):
        """A folder of a data set, as the Hugging Face Hub lists it."""
        self.server.requests.append((folder, self.headers))
        fault = self.server.faults.pop(0) if self.server.faults else Fault()
        entries = [
            {"type": "file", "path": f"{folder}/{file.name}", "oid": "0" * 40, "size": len(data)}
            | {
                "lfs": {
                    "oid": hashlib.sha256(data).hexdigest(),
                    "size": len(data),
                    "pointerSize": 1,
                }
            }
            for file in (self.server.folder / folder).glob("*")
            for data in [file.read_bytes()]
        ]
        body = json.dumps(entries if entries and not fault.status else {}).encode()
        self.send_response(fault.status or (200 if entries else 404))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _part(self, body, fault):
        status, headers = 200, {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'}
        asked = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        versions = (None, headers["ETag"], fault.headers.get("Last-Modified"))
        unchanged = fault.ignore_if_range or self.headers.get("If-Range") in versions
        if asked and unchanged and not fault.ignore_range:
            start, size = int(asked[1]), len(body)
            status, span = (206, f"{start}-{size - 1}") if start < size else (416, "*")
            headers["Content-Range"] = f"bytes {span}/{size}"
            body = body[start:]
        return status, headers | {"Content-Length": str(len(body))}, body

    def log_message(self, *_):
        pass
