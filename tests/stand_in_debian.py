"""What the stand-ins for storage systems share: a model of Debian on fake hosts, and plays that run on them in step.

apt, accounts, ufw, names and certificates are stand-ins. The templates and the hosts' code are the product's.
"""

import json
import os
import platform
import pwd
import socket
from collections import defaultdict, namedtuple
from pathlib import Path
from types import SimpleNamespace

import jinja2
from ansible.plugins.filter.core import FilterModule as AnsibleFilters
from ansible.plugins.test.core import version_compare

from ansible_collections.mountwright.storage.plugins.filter import beegfs, spelling
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import read
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.verdicts import verdict_of
from ansible_collections.mountwright.storage.plugins.module_utils.host import tls
from ansible_collections.mountwright.storage.plugins.module_utils.verify import drift
from fake_host import failing
from labs import ROOT

KERNEL = "6.12.9-amd64"
_Account = namedtuple("_Account", "pw_name pw_passwd pw_uid pw_gid")
_ROLES = ("archive", "beegfs_client", "beegfs_server", "labdata", "lustre_client", "minio_client", "minio_server")


def _environment(role):
    texts = {path.name: path.read_text() for path in ROOT.glob(f"roles/{role}/*/*") if path.is_file()}
    found = jinja2.Environment(loader=jinja2.DictLoader(texts), trim_blocks=True, keep_trailing_newline=True)
    found.undefined = jinja2.ChainableUndefined
    found.filters |= {"to_json": json.dumps, "to_nice_json": json.dumps, "quote": AnsibleFilters().filters()["quote"]}
    for module in (beegfs, spelling):
        found.filters |= {f"mountwright.storage.{name}": each for name, each in module.FilterModule().filters().items()}
    found.tests["version"] = version_compare
    return found


_TEMPLATES = {role: _environment(role) for role in _ROLES}


def rendered(role, name, **values):
    return _TEMPLATES[role].get_template(name).render(values)


def certificate(authority, names, days):
    """A stand-in for a certificate and its key, since OpenSSL cannot see a fake host's files."""
    return json.dumps({"by": authority, "names": names, "days": days}) + "\n", f"key for {days} days\n"


def _days_left(certificate, key, authority, names):
    if (
        not certificate.startswith("{")
        or key != f"key for {(own := json.loads(certificate.splitlines()[0]))['days']} days\n"
    ):
        raise Fault("the key is not that of the certificate")
    if own["by"] not in authority or not set(names) <= set(own["names"]):
        raise Fault("unable to get local issuer certificate")
    return own["days"]


def judged(checks):
    return {(kind, subject): verdict_of(check) for kind, subject, check in checks}


class Play:
    """Each task is a module run of its own, whose arguments and result cross as JSON."""

    def __init__(self, lab, check_mode):
        self.lab, self.check_mode = lab, check_mode
        self.changes, self.warnings = defaultdict(list), []

    def task(self, host, function, *arguments):
        self.lab.on(host)
        function(run := Run(check_mode=self.check_mode), *json.loads(json.dumps(arguments)))
        if run.changes:
            self.changes[host] += run.changes
        self.warnings += run.warnings
        return json.loads(json.dumps(run.result))


class Debian:
    def __init__(self, machines):
        self.machines, self.unreachable, self.names, self.warnings = machines, set(), {}, []
        self._devices = 100
        machines.replace(tls.days_left, _days_left)
        machines.replace(pwd, SimpleNamespace(getpwnam=self._account, getpwuid=self._account))
        machines.replace(platform, SimpleNamespace(release=lambda: KERNEL, machine=lambda: "x86_64"))
        # No packet leaves a test.
        machines.replace(socket.create_connection, self._connect)
        machines.replace(
            socket,
            SimpleNamespace(
                AF_INET=socket.AF_INET,
                create_connection=self._connect,
                gethostbyname=lambda name: self._addresses_of(name)[0],
                getaddrinfo=lambda name, *_: [(0, 0, 0, "", (each, 0)) for each in self._addresses_of(name)],
            ),
        )

    def on(self, name):
        is_new = name not in self.machines.hosts
        host = self.machines.on(name)
        if is_new:
            self.boot(host)
        return host

    def boot(self, host):
        host.packages, host.accounts, host.rules = {}, {}, {}
        host.write("/etc/os-release", "ID=debian\nVERSION_CODENAME=trixie\n")
        os.makedirs("/var/lib/dpkg/updates")
        host.answer("dpkg-query --show", self._dpkg_query)
        host.answer("apt-get", self._apt_get)
        host.answer("useradd", self._useradd)
        host.answer("ufw", self._ufw)
        host.answer("systemctl disable", lambda unit: self._disable(host, unit))

    def mount_disk(self, path):
        self._devices += 1
        self.machines.current.mount(path, f"/dev/disk{self._devices}")
        self.machines.filesystem.get_object(path).st_dev = self._devices

    def install(self, name):
        self.machines.current.packages[name] = "1.0-1"

    def listens(self, address, port):
        return False

    def run(self, role, check_mode=False):
        """The changes of each host."""
        role(play := Play(self, check_mode))
        self.warnings = play.warnings
        return dict(play.changes)

    def converge(self, role):
        """Also sees that check mode foretold the changes, that a second run makes none, and that nothing drifts."""
        before = self._states()
        foretold = self.run(role, check_mode=True)
        assert self._states() == before
        changes = self.run(role)
        assert self.run(role) == {}
        assert {host: set(each) for host, each in foretold.items()} == {
            host: set(each) for host, each in changes.items()
        }
        for host in changes:
            status, detail = self.drift(host)
            assert status != "fault", detail
        return changes

    def failure(self, role, check_mode=False):
        try:
            self.run(role, check_mode)
        except Fault as fault:
            return str(fault)
        raise AssertionError("It went on.")

    def refusal(self, role):
        """The message, having seen that check mode gives it too and that nothing changed."""
        before, message = self._states(), self.failure(role, check_mode=True)
        assert self.failure(role) == message
        assert self._states() == before
        return message

    def drift(self, name):
        self.on(name)
        return drift.check()

    def _states(self):
        return {name: self.on(name).state() for name in list(self.machines.hosts)}

    def _connect(self, endpoint, _seconds):
        if endpoint[0] in self.unreachable or not self.listens(*endpoint):
            raise ConnectionRefusedError(111, "Connection refused")
        return SimpleNamespace(close=lambda: None)

    def _addresses_of(self, name):
        listed = [line.split()[0] for line in read("/etc/hosts").splitlines() if name in line.split()]
        if not (found := listed or self.names.get(name)):
            raise socket.gaierror(-2, "Name or service not known")
        return found

    def _account(self, name_or_uid):
        for name, uid in self.machines.current.accounts.items():
            if name_or_uid in (name, uid):
                return _Account(name, "x", uid, uid)
        raise KeyError(name_or_uid)

    def _useradd(self, *words):
        uid = next(word.removeprefix("--uid=") for word in words if word.startswith("--uid="))
        self.machines.current.accounts[words[-1]] = int(uid)

    def _dpkg_query(self, form, *names):
        packages = self.machines.current.packages
        line = "{} installed {}\n" if "Version" in form else "{} installed\n"
        return "".join(line.format(name, packages[name]) for name in names if name in packages)

    def _apt_get(self, *words):
        if "install" in words and "--simulate" not in words:
            for name in words[words.index("install") + 1 :]:
                if error := self.install(name):
                    return failing(error, 100)
        return None

    def _ufw(self, *words):
        rules = self.machines.current.rules
        if words[0] == "allow":
            rules[" ".join(words[:-2])] = words[-1]
        elif words[0] == "delete":
            del rules[" ".join(words[1:])]
        return "".join(f"ufw {rule} comment '{comment}'\n" for rule, comment in rules.items())

    @staticmethod
    def _disable(host, unit):
        host.enabled.discard(unit)
        for link in Path("/etc/systemd/system").glob(f"*.wants/{unit}"):
            link.unlink()
