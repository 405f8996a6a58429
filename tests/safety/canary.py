"""Three ways to detect a read or a connection: an audit hook, secret files and a listener."""

import gzip
import io
import os
import sys
import zipfile
from contextlib import chdir, contextmanager
from pathlib import Path

from tests.safety.calls import catalog, reporting, rules, schema
from tests.xslt.sheets import root

SECRET = "canary-5d1c0ffee"
VARIABLE = "OXML_CANARY"
_SCHEMATRON = 'xmlns="http://purl.oclc.org/dsdl/schematron"'
FILES = {
    "secret.txt": SECRET,
    "secret.json": f'"{SECRET}"',
    "secret.xml": f"<r>{SECRET}</r>",
    "secret.dtd": f'<!ENTITY leak "{SECRET}"><!ATTLIST r a CDATA "{SECRET}">',
    "secret.xsd": schema(f'<xs:element name="r" type="xs:string" fixed="{SECRET}"/>'),
    "secret.ent": SECRET,
    "secret.xsl": root(SECRET),
    "secret.sch": rules(reporting(f"'{SECRET}'")),
    "secret-pattern.sch": reporting(f"'{SECRET}'").replace(">", f" {_SCHEMATRON}>", 1),
    "secret-rule.sch": f'<rule {_SCHEMATRON}><report test="true()">{SECRET}</report></rule>',
    "secret-catalog.xml": catalog('<public publicId="p" uri="secret.dtd"/>'),
}
FILES["secret.wsdl"] = (
    '<definitions xmlns="http://schemas.xmlsoap.org/wsdl/">'
    f"<types>{FILES['secret.xsd']}</types></definitions>"
)


def _packed():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("a.xml", FILES["secret.xml"])
    compressed = gzip.compress(FILES["secret.xml"].encode())
    return {"secret.zip": archive.getvalue(), "secret.xml.gz": compressed}


CONTENTS = {name: text.encode() for name, text in FILES.items()} | _packed()

_FILE_EVENTS = ("open", "os.listdir", "os.scandir")
_OUTWARD = ("socket.", "http.", "subprocess.", "os.system", "os.exec", "os.posix_spawn", "os.fork")
_watches = []


class Forbidden(BaseException):
    """Not an Exception, so that no handler in the engine can hide it."""


@contextmanager
def watching(*, forbid=True):
    """Gives a list of the connections, processes, files and folders opened, except modules."""
    seen = []
    installation = tuple(os.path.join(os.path.abspath(entry), "") for entry in sys.path if entry)
    _watches.append((seen, installation, forbid))
    try:
        yield seen
    finally:
        _watches.pop()


def _audit(event, arguments):
    if not _watches or not (event in _FILE_EVENTS or event.startswith(_OUTWARD)):
        return
    seen, installation, forbid = _watches[-1]
    if event in _FILE_EVENTS:
        path = "." if arguments[0] is None else arguments[0]
        if isinstance(path, int):  # a descriptor, whose opening was an event of its own
            return
        if os.path.join(os.path.abspath(os.fsdecode(path)), "").startswith(installation):
            return
    seen.append(f"{event} {arguments!r}")
    if forbid:
        raise Forbidden(seen[-1])


sys.addaudithook(_audit)


@contextmanager
def secrets_in(folder):
    """Puts the secret in files there, where relative names find them, and in the environment."""
    for name, content in CONTENTS.items():
        Path(folder, name).write_bytes(content)
    os.environ[VARIABLE] = SECRET
    try:
        with chdir(folder):
            yield
    finally:
        del os.environ[VARIABLE]


class Listener:
    """Serves the secret files on loopback, and lists each connection. Native only."""

    def __enter__(self):
        from socketserver import StreamRequestHandler, TCPServer
        from threading import Thread

        requests = self.requests = []

        class Handler(StreamRequestHandler):
            def handle(self):
                requests.append(self.rfile.readline().decode())
                while self.rfile.readline().strip():
                    pass
                content = next((FILES[name] for name in FILES if name in requests[-1]), "")
                self.wfile.write(f"HTTP/1.0 200 OK\r\n\r\n{content}".encode())

        self._server = TCPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
