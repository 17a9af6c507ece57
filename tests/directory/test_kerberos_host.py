"""A fake host in a realm. Its kinit and kvno ask a KDC that is a dictionary of keys by principal."""

import base64
import os
import struct
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.kerberos import checks, issuing, keytabs, tickets
from ansible_collections.mountwright.storage.plugins.module_utils.kerberos.host import converge
from ansible_collections.mountwright.storage.plugins.module_utils.verify import drift
from fake_desktop import add_packages, verdicts
from fake_host import Hangs, failing

OWN, NFS, OTHER = (f"{name}.lab.test@LAB.TEST" for name in ("host/store", "nfs/store", "HTTP/web"))
HOST = {
    "realm": "LAB.TEST",
    "type": "mit",
    "domain": "lab.test",
    "admin": "admin",
    "admin_server": "kdc.lab.test",
    "name": "store.lab.test",
    "principals": [OWN, NFS],
    "keytab": None,
    "issuer": "store",
    "time_servers": ["ntp"],
    "serves": True,
    "mounts": True,
    "servers": {"192.0.2.1": "store.lab.test"},
}
SUPPLIED = HOST | {"keytab": "store.keytab", "issuer": None}
FILES = {"realm": "[libdefaults]\n", "idmap": "Domain = lab.test\n", "proxy": "kernel_nfsd = yes\n"}
KEYTAB, PROXY, SWITCH = "/etc/krb5.keytab", "/etc/gssproxy/25-mountwright.conf", "/proc/net/rpc/use-gss-proxy"


def keytab(*principals, version=1):
    content = b"\x05\x02"
    for principal in principals:
        name, realm = principal.encode().split(b"@")
        parts, secret = [realm, *name.split(b"/")], f"{principal} {version}".encode()
        record = struct.pack(">H", len(parts) - 1) + b"".join(struct.pack(">H", len(part)) + part for part in parts)
        record += struct.pack(">8xBHH", version, 18, len(secret)) + secret
        content += struct.pack(">i", len(record)) + record
    return content


def apply(run, content=b"", host=SUPPLIED, problem="", staged=False, files=FILES):
    converge(run, host, files, base64.b64encode(content).decode(), problem, ["krb5-user"], ["chrony"], staged)


@pytest.fixture
def member(host, monkeypatch):
    def ask(*words):
        principal = words[-1]
        if principal not in host.kdc:
            return failing(f"{principal} not found in Kerberos database")
        if words[0] in ("-k", "-kt"):
            held = {(key.principal, key.version) for key in keytabs.parse(Path(words[1]).read_bytes(), "")}
            if (principal, host.kdc[principal]) not in held:
                return failing("Preauthentication failed" if words[0] == "-kt" else "keytab entry invalid")
        return None

    host.kdc = {OWN: 1, NFS: 1}
    add_packages(host, "systemd-timesyncd")
    host.write("/etc/krb5.conf", "[libdefaults]\n")
    host.write("/etc/hosts", "127.0.0.1 localhost\n")
    host.on_start.append(lambda unit: host.write(SWITCH, "1\n") if unit == "gssproxy.service" else None)
    for program in ("kinit", "kvno"):
        host.answer(program, ask)
    for program, text in {"gssproxy": "", "modprobe": "", "nfsidmap": "lab.test\n", "timedatectl": "yes\n"}.items():
        host.answer(program, text)
    monkeypatch.setattr("socket.gethostname", lambda: "store")
    monkeypatch.setattr("socket.getnameinfo", lambda *_: ("Store.lab.test", "0"))
    return host


def test_a_host_joins_with_a_supplied_keytab(member):
    changes = member.converge(apply, keytab(OWN, NFS))
    assert {f"write {KEYTAB}", f"write {PROXY}", "start gssproxy.service", "start rpc-gssd.service"} < set(changes)
    assert os.stat(KEYTAB).st_mode & 0o777 == 0o600
    assert Path("/etc/krb5.conf").read_text() == "include /etc/krb5.conf.d/mountwright.realm\n[libdefaults]\n"
    assert {status for status, _ in verdicts(checks.of_host(HOST)).values()} == {drift.check()[0]} == {"ok"}


def test_a_keytab_that_another_program_adds_to_is_no_drift(member):
    apply(Run(), keytab(OWN, NFS))
    drift.settle(Run())
    Path(KEYTAB).write_bytes(keytab(OWN, NFS, OTHER))
    assert (member.converge(apply, keytab(OWN, NFS)), drift.check()[0]) == ([], "ok")


def test_an_image_holds_no_key(member):
    member.converge(apply, keytab(OWN, NFS), staged=True)
    assert not os.path.exists(KEYTAB) and not member.active


def test_a_keytab_is_asked_for_once_and_again_when_the_kdc_has_another_key(member):
    def needs_keytab(content=b"", check_mode=False):
        apply(run := Run(check_mode), content, HOST)
        return run.result["needs_keytab"]

    assert needs_keytab(check_mode=True) and needs_keytab()
    assert not needs_keytab(keytab(OWN, NFS)) and not needs_keytab()
    member.kdc[NFS] = 2
    assert needs_keytab()


def test_a_silent_kdc_costs_no_key(member):
    def hang(*_):
        raise Hangs

    apply(Run(), keytab(OWN, NFS), HOST)
    member.answer("kinit", hang)
    apply(run := Run(), host=HOST)
    assert (run.changes, run.result["needs_keytab"]) == ([], False)
    assert "No KDC answers" in run.warnings[0]


def test_a_supplied_keytab_that_is_outdated_does_not_replace_the_hosts(member):
    member.kdc = {OWN: 2, NFS: 2}
    apply(Run(), keytab(OWN, NFS, version=2))
    with pytest.raises(Fault, match="Outdated keytab"):
        apply(Run(), keytab(OWN, NFS))
    assert Path(KEYTAB).read_bytes() == keytab(OWN, NFS, version=2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"content": keytab(OTHER)}, f"Wrong name: the keytab holds {OTHER}"),
        ({"content": b"BQIAAA=="}, "store.keytab is not a keytab"),
        ({"content": keytab(OWN, NFS)[:-9]}, "is cut short"),
        ({"problem": "No keytab was issued."}, "No keytab was issued."),
    ],
)
def test_a_wrong_keytab_changes_nothing(member, arguments, words):
    apply(Run(), keytab(OWN, NFS))
    assert words in member.refusal(apply, **arguments)


def test_a_host_that_leaves_keeps_the_keys_of_others(member):
    Path(KEYTAB).write_bytes(keytab(OTHER))
    apply(Run(), keytab(OWN, NFS))
    member.converge(apply, host={})
    assert Path(KEYTAB).read_bytes() == keytab(OTHER)
    assert [Path(path).read_text() for path in ("/etc/krb5.conf", "/etc/hosts")] == [
        "[libdefaults]\n",
        "127.0.0.1 localhost\n",
    ]
    assert drift.check() == ("unchecked", "No run has noted a file of ours on this host.")


@pytest.mark.parametrize(
    ("damage", "subject", "status", "words"),
    [
        (lambda host: os.unlink(KEYTAB), "keytab", "fault", "is missing"),
        (lambda host: Path(KEYTAB).write_bytes(keytab(OWN)), "keytab", "fault", f"lacks {NFS}"),
        (lambda host: host.answer("kinit", failing("Clock skew too great")), "keytab", "fault", "Clock skew"),
        (lambda host: host.answer("kinit", failing("revoked")), "keytab", "fault", f"refuses {OWN}: revoked"),
        (lambda host: host.answer("timedatectl", "no"), "clock", "warning", "not synchronised"),
        (lambda host: host.kdc.pop(NFS), "server 192.0.2.1", "fault", "Missing principal"),
        (lambda host: host.kdc.clear(), "server 192.0.2.1", "unchecked", "got no ticket"),
        (lambda host: host.write(SWITCH, "0\n"), "services", "fault", "rpc.svcgssd"),
        (lambda host: host.active.remove("gssproxy.service"), "services", "fault", "does not serve the kernel"),
        (lambda host: host.active.remove("rpc-gssd.service"), "services", "fault", "is not running"),
        (lambda host: host.answer("nfsidmap", "other\n"), "services", "fault", "owners show as nobody"),
    ],
)
def test_verify_names_what_is_wrong(member, damage, subject, status, words):
    apply(Run(), keytab(OWN, NFS))
    damage(member)
    found, detail = verdicts(checks.of_host(HOST))[subject]
    assert found == status and words in detail


def test_verify_compares_names(member):
    apply(Run(), keytab(OWN, NFS))
    found = verdicts(checks.of_host(HOST | {"type": "ad", "name": "nas.lab.test", "servers": {"192.0.2.1": "nas"}}))
    assert "hostnamectl hostname nas" in found["keytab"][1]
    assert "calls the server Store.lab.test" in found["server 192.0.2.1"][1]


def test_kadmin_makes_the_hosts_own_key_last_and_nothing_is_left_behind(member):
    def kadmin(_option, _cache, verb, *words):
        if verb == "add_principal":
            return failing("Principal or policy already exists")
        Path(words[1]).write_bytes(keytab(OWN, NFS))
        return None

    member.answer("kinit", "")
    member.answer("kadmin", kadmin)
    before = member.state()
    issuing.issue(Run(check_mode=True), HOST, "secret")
    assert member.ran == []
    issuing.issue(run := Run(), HOST, "secret")
    assert (base64.b64decode(run.result["keytab"]), run.result["problem"]) == (keytab(OWN, NFS), "")
    assert [words[-1] for words in member.ran if "ktadd" in words] == [NFS, OWN]
    assert "secret" not in str(member.ran) and member.state() == before


@pytest.mark.parametrize("kind", ["mit", "ad"])
def test_a_refusal_to_issue_is_returned(member, kind):
    member.answer("kinit", "")
    for program in ("kadmin", "adcli"):
        member.answer(program, failing("Insufficient access"))
    issuing.issue(run := Run(), HOST | {"type": kind}, "secret")
    assert run.result["keytab"] == "" and "Insufficient access" in run.result["problem"]
    assert "secret" not in run.result["problem"]


def test_a_missing_principal_is_cured_by_a_new_keytab_and_a_wrong_clock_is_not():
    assert isinstance(tickets.fault_of("Client not found in Kerberos database", OWN), tickets.BadKey)
    assert not isinstance(tickets.fault_of("Clock skew too great", OWN), tickets.BadKey)


def test_check_mode_foretells_that_what_is_stopped_starts_again(member):
    member.active |= {"nfs-server.service", "nfs-idmapd.service"}
    apply(Run(), keytab(OWN, NFS))
    member.kdc = {OWN: 2, NFS: 2}
    changes = member.converge(apply, keytab(OWN, NFS, version=2), files=FILES | {"idmap": "Domain = new\n"})
    assert {"start nfs-idmapd.service", "start rpc-gssd.service"} < set(changes)


def test_our_service_for_nfsd_goes_when_gssproxy_brings_its_own(member):
    apply(Run(), keytab(OWN, NFS))
    member.write("/etc/gssproxy/24-nfs-server.conf", FILES["proxy"])
    assert member.converge(apply, keytab(OWN, NFS)) == [f"remove {PROXY}"]


@pytest.mark.parametrize("host_after", [SUPPLIED, {}])
def test_the_realm_leaves_the_place_where_apparmor_hid_it_from_confined_programs(member, host_after):
    apply(Run(), keytab(OWN, NFS))
    member.write(former := "/etc/mountwright/krb5.conf", checks.CONFIG.read_text())
    checks.CONFIG.unlink()
    member.write("/etc/krb5.conf", f"include {former}\n[libdefaults]\n")
    member.converge(apply, host=host_after)
    assert not os.path.exists(former) and former not in Path("/etc/krb5.conf").read_text()
    assert [checks.CONFIG.exists(), os.path.exists(KEYTAB)] == [bool(host_after)] * 2
