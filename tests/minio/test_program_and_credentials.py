"""What the controller hands to the servers: program, certificates and login."""

import hashlib
import io
import tarfile
import threading
import time
from datetime import UTC, datetime
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import urlsplit

import pytest
from ansible.parsing.vault import VaultSecret
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from minio.credentials import Credentials
from minio.signer import sign_v4_s3

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host import tls
from ansible_collections.mountwright.storage.plugins.module_utils.host.hosts_file import with_entries
from ansible_collections.mountwright.storage.plugins.module_utils.s3.http import signed_headers
from ansible_collections.mountwright.storage.plugins.plugin_utils.secrets import certificates
from ansible_collections.mountwright.storage.plugins.plugin_utils.secrets.kept_secrets import KeptSecrets
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.minio import logins
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.minio.download import program_of
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.minio.server_certificates import (
    ServerCertificates,
)
from labs import lake, plan

PROGRAM = b"\x7fELF" + bytes(14) + (62).to_bytes(2, "little") + b"an amd64 program"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Publishes bytes on loopback, and gives the build that names them."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def publish(content):
        (tmp_path / "build").write_bytes(content)
        url = f"http://127.0.0.1:{server.server_port}/build"
        return {"url": url, "file": None, "sha256": hashlib.sha256(content).hexdigest()}

    yield publish
    server.shutdown()
    server.server_close()


def archive(name):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(PROGRAM)
        tar.addfile(member, io.BytesIO(PROGRAM))
    return content.getvalue()


@pytest.mark.parametrize("content", [PROGRAM, archive("silo"), archive("../up/minio")], ids=["bare", "tar", "nested"])
def test_a_build_is_downloaded_once(served, content, tmp_path):
    build = served(content)
    program, digest = program_of(build, "amd64")
    assert (program.read_bytes(), digest) == (PROGRAM, hashlib.sha256(PROGRAM).hexdigest())
    (tmp_path / "build").unlink()
    assert program_of(build, "amd64") == (program, digest)
    program.write_bytes(b"rot")
    with pytest.raises(Fault, match="404"):
        program_of(build, "amd64")


def test_a_wrong_build_is_refused(served):
    with pytest.raises(Fault, match="so it is not installed"):
        program_of(served(PROGRAM) | {"sha256": "0" * 64}, "amd64")
    with pytest.raises(Fault, match="not a Linux program for arm64"):
        program_of(served(PROGRAM), "arm64")
    with pytest.raises(Fault, match="no program named silo or minio"):
        program_of(served(archive("mcli")), "amd64")


def identities(folder, password=None, **settings):
    cluster = plan(lake((2, 2)) | {f"lab_minio/{key}": value for key, value in settings.items()})["minio"]
    return ServerCertificates(cluster, KeptSecrets(folder, [("default", VaultSecret(password))] if password else []))


@pytest.mark.parametrize("password", [None, b"vault"])
def test_the_lab_ca_is_made_once_and_its_key_is_kept_private(tmp_path, password):
    own = identities(tmp_path, password)
    own.make_authority(Run(check_mode=True))
    assert list(tmp_path.iterdir()) == []
    own.make_authority(Run())
    authority, pair = own.authority(), own.of("lake-1")
    own.make_authority(Run())
    assert own.authority() == authority
    assert tls.days_left(pair.certificate, pair.key, authority, ["192.0.2.101", "s3.lab.internal"]) > 800
    (key,) = tmp_path.glob(".mountwright/*.key*")
    assert key.stat().st_mode & 0o077 == 0
    if password:
        assert "PRIVATE" not in key.read_text()
        with pytest.raises(Fault, match="vault that this run cannot open"):
            identities(tmp_path).of("lake-1")
    else:
        assert "*.key" in key.with_name(".gitignore").read_text().splitlines()


def test_no_new_ca_is_made_while_a_server_trusts_the_old(tmp_path):
    (old := identities(tmp_path / "old")).make_authority(Run())
    with pytest.raises(Fault, match="lake-2 trust that CA"):
        identities(tmp_path / "clone").require_no_older([("lake-1", ""), ("lake-2", old.authority())])


def test_a_certificate_that_clients_would_refuse_is_found_out():
    authority, other = (certificates.new_authority("A test CA", "internal") for _ in range(2))
    good = certificates.new_server("A server", ["a.internal"], authority)
    cases = {
        "mismatch": (good, "b.internal"),
        "key is not that": (certificates.Pair(good.certificate, other.key), "a.internal"),
        "expired": (certificates.new_server("A server", ["a.internal"], authority, days=0), "a.internal"),
        "issuer": (certificates.new_server("A server", ["a.internal"], other), "a.internal"),
        "subtree violation": (certificates.new_server("A server", ["example.org"], authority), "example.org"),
    }
    for words, (pair, name) in cases.items():
        with pytest.raises(Fault, match=words):
            tls.days_left(pair.certificate, pair.key, authority.certificate, [name])


@pytest.mark.parametrize(
    "save",
    [
        lambda pem: pem.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda pem: pem.encode("utf-16"),
        lambda pem: f"Bag Attributes\n  name: x\n{pem.strip()}".encode(),
        lambda pem: x509.load_pem_x509_certificate(pem.encode()).public_bytes(Encoding.DER),
    ],
)
def test_the_operators_certificates_are_read_as_people_save_them(tmp_path, save):
    pair = certificates.new_server("A server", ["192.0.2.101"], None)
    (tmp_path / "lake-1.crt").write_bytes(save(pair.certificate))
    (tmp_path / "lake-1.key").write_text(pair.key)
    own = identities(tmp_path, certificates=str(tmp_path))
    assert (own.of("lake-1"), own.authority()) == (pair, "")
    with pytest.raises(Fault, match=r"neither lake-2\.crt"):
        own.of("lake-2")


@pytest.mark.parametrize("password", [None, "", "short", "minioadmin", " minioadmin\n", "two\nlong lines", 12345678])
def test_a_weak_root_password_is_refused(password):
    with pytest.raises(Fault, match="lab_minio_root_password"):
        logins.root_login("lab-root", password)


def test_every_user_needs_a_secret_key():
    assert logins.secret_keys(["ada"], {"ada": "from echo, so:\n"}, "root") == {"ada": "from echo, so:"}
    with pytest.raises(Fault, match=r"lab_minio_secret_keys\.bob is not set"):
        logins.secret_keys(["ada", "bob"], {"ada": "long enough"}, "root")


def test_our_signature_is_that_of_the_sdk():
    ours = signed_headers("192.0.2.1:9000", "/minio/admin/v3/info", "root", "pässword", time.gmtime(10**9))
    theirs = sign_v4_s3(
        method="GET",
        url=urlsplit("https://192.0.2.1:9000/minio/admin/v3/info"),
        region="us-east-1",
        headers={name: value for name, value in ours.items() if name != "authorization"},
        credentials=Credentials("root", "pässword"),
        content_sha256=ours["x-amz-content-sha256"],
        date=datetime.fromtimestamp(10**9, UTC),
    )
    assert ours["authorization"] == theirs["Authorization"]


def test_our_lines_in_the_hosts_file_come_and_go_and_leave_the_rest():
    listed = with_entries("127.0.0.1 localhost", "# ours", ours := ["192.0.2.1 s3.lab.internal"])
    assert listed == "127.0.0.1 localhost\n192.0.2.1 s3.lab.internal # ours\n"
    assert with_entries(listed + "::1 later\n", "# ours", ours) == listed + "::1 later\n"
    assert with_entries(listed, "# ours", ours, first=True).startswith(ours[0])
    assert with_entries(listed, "# ours", []) == "127.0.0.1 localhost\n"
