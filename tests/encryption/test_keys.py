"""Keys, the unlock service, Tang and their checks on a fake host. test_real_tools.py proves the commands."""

import base64
import json
import shutil
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core import packing
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.verdicts import verdict_of
from ansible_collections.mountwright.storage.plugins.module_utils.encryption import bindings, checks, tang, unlock
from ansible_collections.mountwright.storage.plugins.module_utils.encryption.converge import converge
from ansible_collections.mountwright.storage.plugins.module_utils.encryption.places import HEADERS, TANG, UNLOCK
from fake_disks import Shelf, role_volumes
from fake_host import Hangs, failing
from labs import plan

DISK, SECRET, URL = "/dev/disk/by-id/nvme-E", "correct horse battery staple", "http://192.0.2.11:7500"
DECLARED = {"mount": "/srv/pool", "device": DISK, "encryption": {"tang": "spark-01"}}
HOSTS = plan({"store/lab_volumes/pool": DECLARED})["hosts"]
OWN = HOSTS["store"]["volumes"]["pool"]["encryption"]
TPM = {"tang": [], "tpm2": True}


class Clevis:
    """A stand-in for clevis, Tang, the TPM and the key slots of the one disk."""

    def __init__(self, host):
        self.host, self.shelf, self.tokens = host, Shelf(host), {}
        self.disk = self.shelf.plug(DISK)
        self.key, self.is_up, self.has_tpm = {"x": "first", "key_ops": ["verify"]}, True, True
        host.answer("clevis luks bind", self._bind)
        host.answer("clevis decrypt", self._decrypt)
        host.answer("curl", lambda *_: None if self.is_up else failing("Connection refused"))
        host.answer("cryptsetup luksDump --dump-json-metadata", self._dump)
        host.answer("cryptsetup luksHeaderBackup", lambda to, at: host.write(to.partition("=")[2], self._dump(at)))
        host.answer("cryptsetup luksAddKey", lambda *_: self.slots.append(host.stdin.splitlines()[1]))
        host.answer("cryptsetup luksRemoveKey", lambda *_: self._kill(self.slots.index(host.stdin)))
        host.answer("cryptsetup luksKillSlot", lambda *words: self._kill(int(words[-1])))
        host.answer("cryptsetup token remove", lambda which, _: self.tokens.pop(which.partition("=")[2]) and None)
        host.machines.monkeypatch.setattr(packing, "program", lambda _: b"program")

    @property
    def slots(self):
        return self.disk.content.passphrases

    def _kill(self, slot):
        self.slots[slot] = None

    def _dump(self, path):
        if not path.startswith("/dev/"):
            return Path(path).read_text()
        slots = {slot: {} for slot, key in enumerate(self.slots) if key}
        return json.dumps({"keyslots": slots, "tokens": self.tokens, "segments": {"0": {"offset": "0"}}})

    def _bind(self, *words):
        assert self.host.stdin in self.slots
        kind, settings, slot = words[-2], json.loads(words[-1]), str(len(self.slots))
        if not (settings["thp"] == bindings._thumbprint(self.key) if settings else self.has_tpm):
            return failing("It is not there.")
        pin = {"pin": kind} | ({"tang": {"url": settings["url"], "adv": {"keys": [self.key]}}} if settings else {})
        jwe = {"protected": base64.urlsafe_b64encode(json.dumps({"clevis": pin}).encode()).decode(), "tag": slot}
        self.tokens[slot] = {"type": "clevis", "keyslots": [slot], "jwe": jwe}
        return self.slots.append(f"key {slot}")

    def _decrypt(self):
        pin = json.loads(base64.urlsafe_b64decode(self.host.stdin.partition(".")[0]))["clevis"]
        works = self.is_up and pin["tang"]["adv"]["keys"] == [self.key] if "tang" in pin else self.has_tpm
        return f"key {self.host.stdin.rpartition('.')[2]}" if works else failing("Error communicating")

    def role(self, run, encryption=OWN, secrets=(SECRET,), with_tang_host=True):
        volumes, given = {"pool": HOSTS["store"]["volumes"]["pool"] | {"encryption": encryption}}, {"pool": secrets}
        role_volumes(run, volumes, passphrases=given)
        thumbprints = {"spark-01": bindings._thumbprint(self.key)} if with_tang_host else {}
        converge(own := Run(run.check_mode), run.result["volumes"], json.dumps(given), thumbprints, "[Service]\n")
        run.changes += own.changes
        run.warnings += own.warnings

    def pins(self):
        return [str(each.pin) for each in bindings.on(DISK)]


@pytest.fixture
def clevis(host):
    return Clevis(host)


@pytest.fixture
def built(clevis):
    clevis.role(Run())
    return clevis


def verdict():
    ((_, _, check),) = checks.of_host(HOSTS["store"])
    return verdict_of(check)


def test_a_first_run_is_foretold_although_tang_is_not_up_yet(host, clevis):
    clevis.is_up = False
    clevis.role(foretold := Run(check_mode=True))
    clevis.is_up = True
    assert host.converge(clevis.role) == foretold.changes
    assert verdict() == ("ok", f"LUKS2, unlocked by Tang at {URL}")


def test_a_first_binding_needs_the_host_of_tang_in_the_run(host, clevis):
    with pytest.raises(Fault, match="which is not in this run"):
        clevis.role(Run(), with_tang_host=False)
    assert verdict()[0] == "fault"
    clevis.role(Run())
    assert host.converge(clevis.role, with_tang_host=False) == []


def test_an_outage_of_tang_is_a_fault_that_changes_nothing_and_stops_no_run(built):
    built.is_up = False
    built.role(run := Run(), with_tang_host=False)
    assert (run.changes, len(run.warnings), verdict()[0]) == ([], 1, "fault")


def test_a_reinstalled_tang_is_a_fault_until_a_run_binds_anew(host, built):
    built.key = built.key | {"x": "second"}
    assert verdict()[0] == "fault"
    assert [change.split()[0] for change in host.converge(built.role)] == ["bind", "remove", "copy"]
    assert verdict()[0] == "ok"


def test_the_last_binding_stays_until_its_successor_works(host, built):
    built.has_tpm = False
    with pytest.raises(Fault, match="could not be bound to the TPM"):
        built.role(Run(), TPM)
    assert built.pins() == [f"Tang at {URL}"]
    built.has_tpm = True
    host.converge(built.role, TPM)
    assert built.pins() == ["the TPM"]


def test_a_passphrase_changes_only_beside_the_former_one(host, built):
    assert "give a list" in host.refusal(built.role, secrets=["new"])
    assert [change.split()[0] for change in host.converge(built.role, secrets=["new", SECRET])] == [
        "add",
        "remove",
        "copy",
    ]
    assert ("new" in built.slots, SECRET in built.slots) == (True, False)


def test_the_service_waits_for_tang_and_then_mounts(host, built, monkeypatch, capsys):
    built.shelf.power_off()
    built.is_up, told = False, []
    assert "It is locked" in verdict()[1]
    monkeypatch.setattr(unlock, "_tell_systemd", told.append)
    monkeypatch.setattr(unlock.time, "sleep", lambda _: setattr(built, "is_up", len(told) > 1))
    unlock.main()
    assert told == ["READY=1\nSTATUS=Locked: pool"] * 2 + ["READY=1\nSTATUS=Locked: none"]
    assert "/srv/pool" in host.mounts
    assert len(capsys.readouterr().out.splitlines()) == 2


def test_a_tang_that_hangs_is_waited_for_once_in_a_round(host, built):
    def hang():
        raise Hangs

    built.shelf.power_off()
    host.answer("clevis decrypt", hang)
    silent, (volume,) = set(), unlock.listed()
    assert "did not finish" in unlock.attempt(volume, silent)
    assert "does not answer" in unlock.attempt(volume, silent)


@pytest.mark.parametrize(
    ("harm", "status", "words"),
    [
        (lambda: shutil.rmtree(str(HEADERS)), "warning", "no current copy"),
        (lambda: Path("/etc/systemd/system/multi-user.target.wants", UNLOCK).unlink(), "fault", "after a reboot"),
        (lambda: Path("/sys/class/block/sd1/size").write_text("9999999"), "warning", "mountwright grow pool"),
    ],
)
def test_what_would_only_show_later_is_seen_now(built, harm, status, words):
    harm()
    assert verdict()[0] == status and words in verdict()[1]


def test_the_service_goes_with_the_last_encrypted_volume(host, built):
    host.converge(converge, [], "", {}, "")
    assert UNLOCK not in host.active and not Path("/etc/systemd/system", UNLOCK).exists()


def test_tang_makes_its_keys_once_and_leaves_them_when_it_goes(host, monkeypatch):
    def keygen(folder):
        for name in ("ES512", "ECMR"):
            host.write(f"{folder}/{name}.jwk", json.dumps({"alg": name}))

    monkeypatch.setattr(shutil, "chown", lambda *_, **__: None)
    for command, reply in {"/usr/libexec/tangd-keygen": keygen, "jose": "thp", "curl": "", "sync": ""}.items():
        host.answer(command, reply)
    host.answer("dpkg-query", "")
    arguments = HOSTS["spark-01"]["tang"], {"socket": "[Socket]\n", "service": "[Service]\n"}, []
    tang.converge(Run(), *arguments, staged=True)
    assert not tang.TANG_KEYS.exists()
    host.converge(tang.converge, *arguments, staged=False)
    tang.converge(run := Run(), *arguments, staged=False)
    assert run.result["survey"] == "thp"
    host.answer("curl", failing("Connection refused"))
    assert tang.check(arguments[0])[0] == "fault"
    host.converge(tang.converge, {}, {}, [], staged=False)
    assert TANG not in host.active and len(list(tang.TANG_KEYS.iterdir())) == 2
