"""Which of Lustre's packages a host gets, on a stand-in for apt and DKMS, and what the real apt reads."""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import read
from ansible_collections.mountwright.storage.plugins.module_utils.host import packages as apt
from ansible_collections.mountwright.storage.plugins.module_utils.reboot import kernels
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre import offers, packages, repository
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.lustre.package_files import files_in, key_of
from stand_in_debian import KERNEL
from stand_in_lustre_client import CLIENT, StandInClient, debs

TOOLS, DKMS, READY = "lustre-client-utils", "lustre-client-modules-dkms", f"lustre-client-modules-{KERNEL}"
SERVER = debs("lustre-server-utils", f"lustre-server-modules-{KERNEL}")
NEXT, OF_DGX_OS = "6.12.10-amd64", "6.17.0-1008-nvidia"
SECURE_BOOT = "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
BUILD = f"build Lustre's module for Linux {KERNEL}"


@pytest.fixture
def lab(machines):
    return StandInClient(machines)


def boot_into(lab, kernel):
    lab.machines.replace(packages.platform, SimpleNamespace(release=lambda: kernel, machine=lambda: "x86_64"))


def verdict(lab):
    return packages.check(lab.plan["lustre"]["packages"], lab.is_server)


def test_ready_built_modules_of_the_newest_release_come_first(lab):
    lab.files += [*debs(DKMS), *debs(TOOLS, READY, version="2.16.1-1"), f"{TOOLS}_2.18.0-1_arm64.deb"]
    assert verdict(lab)[0] == "fault"
    assert lab.converge(lab.packages) == {CLIENT: [f"install {TOOLS} 2.17.0-1, {READY} 2.17.0-1"]}
    assert verdict(lab) == ("ok", f"2.17.0, for Linux {KERNEL}")


def test_no_run_changes_the_release_of_a_host(lab):
    lab.files += debs(TOOLS, READY, version="2.16.1-1")
    lab.edit({"lab_lustre/version": "2.16.1"})
    lab.run(lab.packages)
    lab.edit({"lab_lustre/version": "2.17.0"})
    assert (lab.run(lab.packages), lab.host.packages[READY]) == ({}, "2.16.1-1")
    assert "stays at 2.16.1" in lab.warnings[0] and verdict(lab)[0] == "warning"
    lab.host.write("/sys/module/lustre/version", "2.15.8\n")
    assert "module of 2.15.8 is still loaded" in verdict(lab)[1]


def test_a_host_that_has_its_packages_needs_no_folder(lab):
    lab.run(lab.packages)
    lab.files = []
    assert lab.run(lab.packages) == {}


def test_dkms_builds_where_nothing_is_ready(lab):
    lab.files = debs(TOOLS, DKMS, f"lustre-client-modules-{NEXT}")
    installs = [f"install linux-headers-{KERNEL}", f"install {TOOLS} 2.17.0-1, {DKMS} 2.17.0-1"]
    assert lab.converge(lab.packages) == {CLIENT: [*installs, BUILD]}


def test_a_failed_build_fails_every_run_though_apt_and_dkms_say_nothing(lab):
    lab.files, lab.compiles = debs(TOOLS, DKMS), False
    for _ in range(2):
        assert lab.failure(lab.packages).endswith("make.log:\nfile.c:1: error: no field")
    assert verdict(lab)[0] == "fault"
    lab.compiles = True
    assert lab.converge(lab.packages) == {CLIENT: [BUILD]}


def test_a_kernel_that_the_release_does_not_support_is_named_first(lab):
    boot_into(lab, OF_DGX_OS)
    said = f"Lustre 2.17.0 does not support Linux {OF_DGX_OS}, which takes 2.17.52 or later."
    assert said in lab.refusal(lab.packages) and f"has modules for: {KERNEL}" in lab.refusal(lab.packages)
    lab.files += debs(DKMS)
    assert lab.refusal(lab.packages).startswith(f"{said} Nothing was installed.")
    lab.edit({"lab_lustre/any_kernel": True})
    assert f"build Lustre's module for Linux {OF_DGX_OS}" in lab.run(lab.packages, check_mode=True)[CLIENT]


@pytest.mark.parametrize(
    ("release", "kernel", "is_supported"),
    [
        ("2.15.8", "5.15.0-88", True),
        ("2.15.8", "6.8.0-35", False),
        ("2.17.52", "7.0.0-3", False),
        ("2.18.0", "7.0.0", True),
    ],
)
def test_the_table_of_kernels(release, kernel, is_supported):
    assert (offers.why_unsupported(release, kernel) is None) == is_supported


def test_a_vendors_names_carry_the_release():
    build = "2.17.0-24-gf517bc4"
    found = [offers.Offer(f"{name}-{build}", "1") for name in ("lustre-client", "amlfs-lustre-client-dkms")]
    catalogue = offers.Catalogue(
        "it", [*found, offers.Offer("lustre-client-modules-6.8.0-35-generic", "2.16.1")], "client"
    )
    assert catalogue.release_for("6.8.0-35-generic", None) == "2.17.0"
    assert [catalogue.tools("2.17.0"), catalogue.dkms("2.17.0")] == found
    assert apt.drivers_in(f"Inst {found[1].name}\nInst {DKMS}\nInst nvidia-dkms-580\n") == ["nvidia-dkms-580"]


def test_secure_boot_takes_dkms_and_wants_its_key_first(lab):
    lab.files += debs(DKMS)
    lab.host.write(SECURE_BOOT, "\6\0\0\0\1")
    assert "would reject Lustre's module" in lab.refusal(lab.packages)
    lab.host.answer("mokutil", "already enrolled")
    assert lab.converge(lab.packages)[CLIENT][-1] == BUILD


def test_the_next_kernel_gets_its_modules_or_is_warned_of(lab):
    lab.run(lab.packages)
    lab.host.write(f"/boot/vmlinuz-{NEXT}")
    lab.files += debs(f"lustre-client-modules-{NEXT}", version="2.18.0-1")
    assert lab.run(lab.packages) == {} and f"After a boot into Linux {NEXT}" in lab.warnings[0]
    assert verdict(lab)[0] == "warning"
    lab.files += debs(f"lustre-client-modules-{NEXT}")
    assert lab.converge(lab.packages) == {CLIENT: [f"install lustre-client-modules-{NEXT} 2.17.0-1"]}
    assert verdict(lab) == ("ok", f"2.17.0, for Linux {NEXT}")


def test_a_reboot_into_a_kernel_without_the_modules_is_refused(lab):
    lab.host.write("/proc/modules", "lustre 1343488 2 - Live 0x0000000000000000 (OE)\n")
    lab.host.write(f"/lib/modules/{NEXT}/modules.dep", "kernel/fs/xfs/xfs.ko:\n")
    assert [(each["weight"], "lacks the modules lustre" in each["detail"]) for each in kernels.findings(NEXT)] == [
        ("refusal", True)
    ]


@pytest.mark.parametrize("is_ready", [True, False])
def test_a_server_gets_zfs(lab, is_ready):
    lab.is_server, lab.files = True, SERVER + debs(f"zfs-modules-{KERNEL}", version="2.3.9-1") * is_ready
    lab.converge(lab.packages)
    assert ("zfs-dkms" in lab.host.packages, "zfsutils-linux" in lab.host.packages) == (not is_ready, True)
    assert verdict(lab)[0] == "ok"


def test_a_server_is_never_made_of_a_clients_packages(lab):
    lab.is_server = True
    assert "has no lustre-server-utils" in lab.refusal(lab.packages)
    lab.is_server = False
    lab.run(lab.packages)
    lab.is_server, lab.files = True, SERVER
    assert "conflict with those for servers" in lab.refusal(lab.packages)


def test_a_repository_is_added_with_its_key_and_goes_again(lab):
    lab.edit({"lab_lustre/packages": "https://example.org/lustre", "lab_lustre/key": "/key.asc"})
    lab.host.answer("apt-cache", lambda *_: "".join(f" {name} | 2.17.0-1 | x\n" for name in (TOOLS, READY)))
    lab.converge(lab.packages)
    assert read(repository.SOURCE).endswith("lustre\nSuites: trixie\nComponents: main\nSigned-By:\n KEY\n")
    assert f"{READY}=2.17.0-1" in next(words for words in reversed(lab.host.ran) if words[0] == "apt-get")
    lab.edit({"lab_lustre/packages": "/debs"})
    assert lab.converge(lab.packages) == {CLIENT: [f"remove {repository.SOURCE}"]}


def test_the_controller_reads_a_folder_and_only_a_public_key(tmp_path):
    source, block = (
        {"folder": str(tmp_path), "url": "https://example.org", "key": str(tmp_path / "k")},
        "PGP PUBLIC KEY BLOCK",
    )
    (tmp_path / "a.deb").touch()
    with pytest.raises(Fault, match="cannot be read"):
        key_of(source)
    (tmp_path / "k").write_text("-----BEGIN PGP PRIVATE KEY BLOCK-----\n")
    with pytest.raises(Fault, match="one public key"):
        key_of(source)
    (tmp_path / "k").write_text(f"note\n{(key := f'-----BEGIN {block}-----x-----END {block}-----')}\n")
    assert (key_of(source), files_in(source), files_in({"folder": "/nowhere"})) == (key, ["a.deb"], [])


@pytest.mark.slow
@pytest.mark.skipif(not all(map(shutil.which, ("apt-get", "gpg", "gpgconf"))), reason="needs apt and gpg")
def test_the_real_apt_lists_a_repository_only_with_its_own_key(tmp_path):
    def gpg(*words, text=""):
        given = ["gpg", f"--homedir={tmp_path}", "--batch", "--passphrase=", "--armor", *words]
        return subprocess.run(given, input=text, capture_output=True, text=True, check=True, timeout=60).stdout

    listed = "".join(
        f"Package: {name}\nVersion: {version}\nArchitecture: all\nFilename: x.deb\nSize: 1\nDescription: x\n\n"
        for name, version in ((TOOLS, "2.17.0-1"), (TOOLS, "2.16.1-1"), ("other", "1"))
    )
    digest = hashlib.sha256(listed.encode()).hexdigest()
    release = f"Date: Sat, 01 Jan 2000 00:00:00 UTC\nSHA256:\n {digest} {len(listed)} Packages\n"
    try:
        for name in ("vendor", "stranger"):
            gpg("--quick-generate-key", name, "ed25519", "sign", "never")
        signed = gpg("--local-user=vendor", "--clearsign", text=release)
    finally:
        subprocess.run(["gpgconf", f"--homedir={tmp_path}", "--kill", "gpg-agent"], check=False)
    with tempfile.TemporaryDirectory() as folder:  # apt's own user cannot enter pytest's
        Path(folder).chmod(0o755)
        Path(folder, "Packages").write_text(listed)
        Path(folder, "InRelease").write_text(signed)
        source = {"url": f"copy://{folder}", "suite": "./", "component": "main"}
        found = repository.offers(source, gpg("--export", "vendor"))
        assert found == [offers.Offer(TOOLS, "2.17.0-1"), offers.Offer(TOOLS, "2.16.1-1")]
        with pytest.raises(Fault, match=r"cannot be used.*not signed"):
            repository.offers(source, gpg("--export", "stranger"))
