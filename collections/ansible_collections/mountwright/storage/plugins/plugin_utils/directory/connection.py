"""Search a directory through a host's SSH, with TLS from end to end, so that the host learns no password."""

import socket
import ssl
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ldap3
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from ldap3.core.exceptions import LDAPException

from ...module_utils.core.faults import Fault
from .members import Found, Search

Relay = Callable[[str, int], Sequence[str] | None]
"""The command that joins its streams to a host and port. None if the controller is that host."""
_SECONDS, _PAGE, _MOST_PAGES = 60, 200, 5000
_PAGING = "1.2.840.113556.1.4.319"


class Unreachable(Fault):
    pass


def authority_in(path: str | None) -> str:
    """As PEM. Windows exports DER by default."""
    if not path:
        return ""
    content = Path(path).read_bytes()
    try:
        found = (
            x509.load_pem_x509_certificates(content)
            if b"-----BEGIN" in content
            else [x509.load_der_x509_certificate(content)]
        )
    except ValueError:
        raise Fault(f"{path} holds no certificate. Export the directory's CA as PEM or DER.") from None
    return "".join(each.public_bytes(Encoding.PEM).decode() for each in found)


class _Tls(ldap3.Tls):  # type: ignore[misc]
    """Checks the server's own name, and not that of the relay."""

    def __init__(self, name: str, authority: str) -> None:
        super().__init__()
        self.name, self.context, self.refusal = name, ssl.create_default_context(cadata=authority or None), ""
        self.context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # as SSSD does not ask for it

    def wrap_socket(self, connection: Any, do_handshake: bool = False) -> None:
        try:
            connection.socket = self.context.wrap_socket(connection.socket, server_hostname=self.name)
        except ssl.SSLCertVerificationError as error:
            self.refusal = error.verify_message
            raise


@contextmanager
def searching(url: str, relay: Relay, base: str, authority: str, user: str | None, password: str) -> Iterator[Search]:
    target = urlsplit(url)
    name, port = str(target.hostname), int(target.port or 0)
    tls = _Tls(name, authority)
    with ExitStack() as stack:
        said, address = stack.enter_context(tempfile.TemporaryFile()), (name, port)
        if command := relay(name, port):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            listener.settimeout(_SECONDS)
            address = listener.getsockname()
        server = ldap3.Server(*address, tls=tls, get_info=ldap3.NONE, connect_timeout=_SECONDS)
        link = ldap3.Connection(
            server, user, password or None, auto_referrals=False, read_only=True, receive_timeout=_SECONDS
        )
        try:
            link.open()
            stack.callback(lambda: link.socket and link.socket.close())
            if command:
                with listener.accept()[0] as end, end.makefile("rb") as stream:
                    stack.callback(
                        stack.enter_context(subprocess.Popen(command, stdin=stream, stdout=stream, stderr=said)).kill
                    )
            if target.scheme == "ldaps":
                tls.wrap_socket(link)
            elif not link.start_tls(read_server_info=False):
                raise Fault(f"{url} does not offer StartTLS, and nothing is sent without it. Use ldaps://.")
            if not link.bind(read_server_info=False):
                raise Fault(
                    f"{url} refuses the login ({link.result['description']}). Check bind_dn and lab_directory_password."
                )
            yield lambda wanted, attributes: search_all(link, url, base, wanted, attributes)
        except (LDAPException, OSError) as error:
            if tls.refusal:
                raise Fault(
                    f"The certificate of {url} is refused: {tls.refusal.rstrip('.')}. Check ca_file and the name."
                ) from None
            said.seek(0)
            raise Unreachable(
                f"{url} does not answer: {' '.join(said.read().decode(errors='replace').split()) or error}."
            ) from None


def search_all(link: Any, url: str, base: str, wanted: str, attributes: list[str]) -> list[Found]:
    found, cookie = [], None
    for _ in range(_MOST_PAGES):
        link.search(base, wanted, attributes=attributes, paged_size=_PAGE, paged_cookie=cookie)
        if code := link.result["result"]:
            fix = "Have the limits of bind_dn raised." if code in (3, 4, 11) else "Check `base` and `bind_dn`."
            raise Fault(f"{url} gave an incomplete answer ({link.result['description']}). {fix}")
        found += [
            Found(each["dn"], {key.lower(): list(values or ()) for key, values in each["raw_attributes"].items()})
            for each in link.response
            if each["type"] == "searchResEntry"
        ]
        if not (cookie := link.result.get("controls", {}).get(_PAGING, {}).get("value", {}).get("cookie")):
            return found
    raise Fault(f"{url} has sent {_MOST_PAGES} pages, and no end. Use smaller groups.")
