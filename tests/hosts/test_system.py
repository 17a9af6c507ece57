"""What every role stands on: packages, the firewall, the clock, /etc/hosts, services and their users."""

import platform
import pwd
from pathlib import Path
from unittest.mock import Mock

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.commands import Output
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import Opaque, OwnedFiles
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host import (
    clock,
    hosts_file,
    machine,
    own_units,
    packages,
    service_users,
    systemd,
)
from ansible_collections.mountwright.storage.plugins.module_utils.net import links, roce
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import nfs_mounts, ports
from ansible_collections.mountwright.storage.plugins.module_utils.verify import preflight, status
from fake_host import failing

SUBNET = "192.0.2.0/24"
NFS_RULE = f"allow from {SUBNET} to any port 2049 proto tcp"


class Apt:
    def __init__(self, host):
        self.states, self.also_brings, self.has_lists, self.locks = {}, [], True, 0
        Path("/var/lib/dpkg/updates").mkdir(parents=True)
        host.answer("dpkg-query --show", self._query)
        host.answer("dpkg --force-confold --configure", self._configure)
        host.answer("apt-get", self._apt)

    def _query(self, form, *names):
        form = form.removeprefix("--showformat=").replace("${Package}", "{0}").replace("${db:Status-Status}", "{1}")
        return "".join(form.format(*each) for each in self.states.items() if each[0] in names or not names)

    def _configure(self, _):
        self.states = dict.fromkeys(self.states, "installed")

    def _apt(self, *words):
        if "update" in words:
            self.locks -= 1
            self.has_lists = self.locks < 0
            return None if self.has_lists else failing("E: Could not get lock /var/lib/apt/lists/lock")
        if not self.has_lists:
            return failing("E: Unable to locate package", 100)
        names = [*words[words.index("install") + 1 :], *self.also_brings]
        if "--simulate" not in words:
            self.states |= dict.fromkeys(names, "installed")
        return "".join(f"Inst {name} (1.0)\n" for name in names)


@pytest.fixture
def apt(host):
    return Apt(host)


def test_only_missing_packages_are_installed(host, apt):
    apt.states = {"mdadm": "installed", "xfsprogs": "config-files"}
    assert host.converge(packages.converge, ["xfsprogs", "mdadm", "acl"], True) == ["install acl, xfsprogs"]


@pytest.mark.parametrize("is_used", [True, False])
@pytest.mark.parametrize(
    ("converge", "arguments", "first_step"),
    [
        (links.converge, ["", "networkd", "desk"], "require_free"),
        (roce.converge, [], "within"),
        (nfs_mounts.converge, [{}, "desk"], "write"),
    ],
)
def test_a_subjects_packages_come_first_and_only_where_it_is_used(
    apt, monkeypatch, converge, arguments, first_step, is_used
):
    monkeypatch.setattr(OwnedFiles, first_step, Mock(side_effect=Fault("It went on.")))
    with pytest.raises(Fault, match="It went on"):
        converge(Run(), [{"interface": "eth1"}] * is_used, *arguments, staged=True, packages=["kmod"])
    assert apt.states == ({"kmod": "installed"} if is_used else {})


def test_missing_lists_are_fetched_once_their_lock_is_free(host, apt):
    apt.has_lists, apt.locks = False, 2
    assert host.converge(packages.converge, ["acl"], True) == ["install acl"]


@pytest.mark.parametrize("has_lists", [True, False])
@pytest.mark.parametrize("driver", ["linux-image-6.8.0", "libnvidia-compute", "zfs-dkms"])
def test_a_kernel_or_driver_is_never_brought_in(apt, driver, has_lists):
    apt.also_brings, apt.has_lists = [driver, "linux-nvidia-headers-6.8", "beegfs-client-dkms"], has_lists
    with pytest.raises(Fault, match=f"would change a kernel or driver: {driver}\\. "):
        packages.converge(Run(), ["acl"], True)
    assert apt.states == {}


def test_zfs_is_built_where_it_is_asked_for_by_name(apt):
    apt.also_brings = ["zfs-dkms"]
    packages.converge(Run(), ["zfs-dkms"], True)
    assert apt.states["zfs-dkms"] == "installed"


def test_an_interrupted_install_is_finished_unless_it_is_a_driver(host, apt):
    host.write("/var/lib/dpkg/updates/0001")
    apt.states = {"nvidia-driver": "half-configured"}
    with pytest.raises(Fault, match="The install of nvidia-driver is not finished"):
        packages.converge(Run(), ["acl"], True)
    apt.states = {"vim": "unpacked"}
    packages.converge(Run(), ["acl"], True)
    assert apt.states == {"vim": "installed", "acl": "installed"}


def test_only_a_package_that_we_bring_in_is_masked(host, apt):
    apt.states = {"nginx": "installed"}
    changes = host.converge(own_units.install_masked, ["nginx", "prometheus"])
    assert changes == ["mask prometheus.service", "install prometheus"]
    assert str(Path("/etc/systemd/system/prometheus.service").readlink()) == "/dev/null"


@pytest.mark.parametrize(
    ("states", "changes"),
    [
        ({}, ["mask smartmontools.service", "install smartmontools", "install mdadm"]),
        ({"smartmontools": "installed"}, ["install mdadm"]),
    ],
)
def test_a_tool_comes_without_its_daemon_unless_the_host_had_it(host, apt, states, changes):
    apt.states = dict(states)
    assert host.converge(own_units.install, ["mdadm", "smartmontools"], True, ["smartmontools"]) == changes


@pytest.fixture
def ufw(host):
    """Comments by rule."""
    rules = {"allow 22/tcp": ""}

    def show():
        return "".join(f"ufw {rule} comment '{said}'\n" if said else f"ufw {rule}\n" for rule, said in rules.items())

    host.write("/etc/ufw/ufw.conf", "ENABLED=yes\n")
    host.answer("ufw show added", show)
    host.answer("ufw allow", lambda *words: rules.update({" ".join(["allow", *words[:-2]]): words[-1]}))
    host.answer("ufw delete", lambda *words: rules.pop(" ".join(words)))
    return rules


def test_only_our_own_rules_come_and_go(host, ufw):
    assert len(host.converge(ports.open_nfs, [SUBNET], True)) == 3
    host.converge(ports.open_nfs, [SUBNET], False)
    assert ufw == {"allow 22/tcp": "", NFS_RULE: "mountwright"}


def test_an_inactive_firewall_gets_no_rule(host, ufw):
    host.write("/etc/ufw/ufw.conf", "ENABLED=no\n")
    assert host.converge(ports.open_nfs, [SUBNET], True) == []


def test_a_rule_that_is_not_kept_fails(host, ufw):
    host.answer("ufw allow", "")
    with pytest.raises(Fault, match=f"did not keep the rule `{NFS_RULE}`"):
        ports.open_nfs(Run(), [SUBNET], False)


@pytest.mark.parametrize(("present", "changes"), [({}, ["install chrony"]), ({"ntpsec": "installed"}, [])])
def test_a_time_daemon_is_installed_only_where_there_is_none(host, apt, present, changes):
    apt.states |= present
    assert host.converge(clock.ensure_daemon, ["chrony"], True) == changes


@pytest.mark.parametrize(
    ("unit", "path", "line"),
    [
        ("chrony.service", "/etc/chrony/sources.d/mountwright.sources", "server ntp.example iburst prefer\n"),
        ("systemd-timesyncd.service", "/etc/systemd/timesyncd.conf.d/mountwright.conf", "NTP=ntp.example\n"),
    ],
)
def test_time_servers_are_given_and_taken_back(host, unit, path, line):
    def keep(run, servers, staged=False):
        clock.keep_servers(OwnedFiles(run, "clock"), servers, staged)

    Path(path).parent.mkdir(parents=True)
    host.active.add(unit)
    paths = [path]
    if unit == "chrony.service":
        host.answer("chronyd", "")
        paths.append("/etc/chrony/conf.d/mountwright.conf")
    assert host.converge(keep, ["ntp.example"]) == [*(f"write {each}" for each in paths), f"restart {unit}"]
    assert Path(path).read_text().endswith(line)
    assert host.converge(keep, [], staged=True) == [f"remove {each}" for each in paths]


@pytest.mark.parametrize(("said", "expected"), [("yes\n", True), ("no\n", False), (failing("No bus"), False)])
def test_whether_the_clock_is_in_step(host, said, expected):
    host.answer("timedatectl", said)
    assert clock.is_synchronised() is expected


def test_our_lines_in_hosts_leave_every_other_byte(host):
    hosts, theirs = Path("/etc/hosts"), b"127.0.0.1 localhost # caf\xe9\r\n10.0.0.1 printer"
    hosts.write_bytes(theirs)
    host.converge(hosts_file.keep_entries, "s3", "# ours", ["192.0.2.1 s3"])
    assert hosts.read_bytes() == theirs + b"\n192.0.2.1 s3 # ours\n"
    host.converge(hosts_file.keep_entries, "s3", "# ours", ["192.0.2.1 s3"], first=True)
    assert hosts.read_bytes() == b"192.0.2.1 s3 # ours\n" + theirs + b"\n"
    host.converge(hosts_file.keep_entries, "s3", "# ours", [])
    assert hosts.read_bytes() == theirs + b"\n"


def keep_unit(run, text, key=b"key", staged=False):
    files = {Path("/etc/systemd/system/a.service"): text, Path("/etc/a.key"): Opaque(key)}
    own_units.OwnUnit(OwnedFiles(run, "a"), "a.service").keep(files, staged)


def test_a_service_stops_before_its_files_change(host):
    assert host.converge(keep_unit, "one\n")[-1] == "start a.service"
    changes = host.converge(keep_unit, "one\n", b"new key")
    assert changes == ["stop a.service", "write /etc/a.key", "reload systemd's units", "start a.service"]


def test_a_service_whose_file_is_refused_keeps_running(host):
    keep_unit(Run(), "one\n")
    host.write("/etc/systemd/system/a.service", "edited, first line and all\n")
    assert "was not written by Mountwright" in host.refusal(keep_unit, "one\n")


def test_a_staged_service_is_enabled_and_started_later(host):
    assert host.converge(keep_unit, "one\n", staged=True)[-1] == "enable a.service"
    assert host.converge(keep_unit, "one\n") == ["reload systemd's units", "start a.service"]


def test_a_service_is_removed(host):
    def remove(run):
        own_units.OwnUnit(OwnedFiles(run, "a"), "a.service").remove([Path("/etc/systemd/system/a.service")])

    keep_unit(Run(), "one\n")
    assert host.converge(remove)[:3] == ["stop a.service", "disable a.service", "remove /etc/systemd/system/a.service"]


def test_a_service_that_does_not_start_is_quoted(host):
    host.on_start.append(lambda _: failing("Job failed"))
    host.answer("journalctl", "Address already\nin use\n")
    with pytest.raises(Fault, match=r"a\.service did not start: Address already in use"):
        keep_unit(Run(), "one\n")


def test_last_words_have_no_secret_noise_or_repeat(host):
    host.answer("journalctl", "old\nbad login hunter2\nTime: noon\n\nretrying\nretrying\n")
    assert systemd.last_words("a.service", 2, ["hunter2", ""]) == "bad login ********\nretrying"


@pytest.fixture
def users(host, monkeypatch):
    """UIDs by name."""
    known = {}

    def entry(name):
        return pwd.struct_passwd((name, "x", known[name], 990, "", "/", ""))

    monkeypatch.setattr(pwd, "getpwnam", entry)
    monkeypatch.setattr(pwd, "getpwuid", lambda uid: entry({own: name for name, own in known.items()}[uid]))
    host.answer("useradd --system --user-group", lambda uid, *words: known.update({words[-1]: int(uid[6:])}))
    return known


def test_a_service_user_gets_its_fixed_number(host, users):
    assert host.converge(service_users.keep_user, "store", 801, "/", "lab_uid") == ["add the user store"]
    assert service_users.keep_user(Run(), "store", 802, "/", "lab_uid") == (801, 990)


def test_a_taken_uid_is_refused(host, users):
    users["ada"] = 801
    assert "belongs to ada. Set lab_uid" in host.refusal(service_users.keep_user, "store", 801, "/", "lab_uid")


@pytest.fixture
def ubuntu(host, monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    monkeypatch.delenv("SUDO_UID", raising=False)
    host.write("/etc/os-release", 'ID=ubuntu\nVERSION_ID="24.04"\n')
    return host


def facts(staged=False):
    preflight.inspect(run := Run(), staged)
    return run.result


def test_status_refuses_a_host_as_preflight_does(ubuntu):
    ubuntu.write("/etc/os-release", 'ID=fedora\nVERSION_ID="42"\n')
    assert ubuntu.refusal(status.look_if_fit, {"staged": False}, {}) == ubuntu.refusal(preflight.inspect, False)


def test_a_blank_host_has_nothing_of_ours(ubuntu):
    ubuntu.write("/proc/self/loginuid", "4294967295")
    found = facts()
    assert (found["system"], found["renderer"], found["login_uid"]) == ("ubuntu-24.04", "networkd", 0)
    assert [name for name, value in found.items() if value is True] == []
    assert machine.architecture() == "arm64"


@pytest.mark.parametrize(
    ("path", "text", "name", "value"),
    [
        ("/proc/fs/nfsd/portlist", "rdma 20049\ntcp 2049\n", "listens_on_rdma", True),
        ("/proc/self/loginuid", "1000", "login_uid", 1000),
    ],
)
def test_what_a_host_has_is_reported(ubuntu, path, text, name, value):
    ubuntu.write(path, text)
    assert facts()[name] == value


@pytest.mark.parametrize(
    ("path", "system"),
    [("/etc/exports.d/mountwright.exports", "nfs"), ("/etc/mountwright/beegfs/client.conf", "beegfs")],
)
def test_an_installed_storage_system_is_reported(ubuntu, path, system):
    ubuntu.write(path)
    assert [name for name, is_installed in facts()["installed"].items() if is_installed] == [system]


def test_network_manager_is_the_renderer_where_it_runs(ubuntu):
    ubuntu.active.add("NetworkManager.service")
    assert facts()["renderer"] == "NetworkManager"


def test_an_unsupported_system_is_refused(ubuntu):
    ubuntu.write("/etc/os-release", 'ID=ubuntu\nVERSION_ID="22.04"\nPRETTY_NAME="Ubuntu 22.04"\n')
    assert "This host runs Ubuntu 22.04 on aarch64" in ubuntu.refusal(preflight.inspect, False)


def test_a_host_without_systemd_must_be_staged(ubuntu):
    Path("/run/systemd/system").rmdir()
    assert "set `lab_staged: true`" in ubuntu.refusal(preflight.inspect, False)
    assert facts(staged=True)["system"] == "ubuntu-24.04"


def test_a_login_without_root_is_refused(ubuntu, monkeypatch):
    monkeypatch.setattr(machine.os, "geteuid", lambda: 1000, raising=False)
    assert "This needs root" in ubuntu.refusal(preflight.inspect, False)


@pytest.mark.parametrize("answers_for_each", [True, False], ids=["systemd 253", "older"])
@pytest.mark.parametrize(("enabled", "active"), [([], []), (["c"], []), ([], ["a"]), (["b"], ["c"])])
def test_a_unit_is_in_use_while_it_is_active_or_enabled(host, answers_for_each, enabled, active):
    def is_enabled(*words):
        states = ["enabled" if unit in enabled else "not-found" for unit in words if unit in "abc"]
        if not answers_for_each and "not-found" in states:
            return Output(1, "\n".join(states[: states.index("not-found")]), "No such file or directory")
        return Output(0 if "enabled" in states else 4, "\n".join(states), "")

    host.active.update(active)
    host.answer("systemctl is-enabled", is_enabled)
    assert systemd.in_use(["a", "b", "c"]) == {*enabled, *active}


def test_systemd_is_asked_again_only_about_a_unit_whose_state_is_not_plain(host):
    states = {"a": "enabled", "b": "static", "c": "masked", "d": "disabled"}

    def is_enabled(*units):
        said = [states[unit] for unit in units]
        return Output(0 if {"enabled", "static"} & set(said) else 1, "\n".join(said), "")

    host.answer("systemctl is-enabled --", is_enabled)
    assert systemd.in_use(list(states)) == {"a", "b"}
    assert [words[3:] for words in host.ran if "is-enabled" in words] == [list(states), ["b"], ["c"]]
