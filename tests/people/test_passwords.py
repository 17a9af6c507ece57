"""`people passwords`, with the real openssl, vault, git and crypt(3)."""

import csv
import ctypes
import ctypes.util
import getpass
import itertools
import json
import os
import re
import shutil
import signal
import subprocess

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret
from typer.testing import CliRunner

import labs
from ansible_collections.mountwright.storage.plugins.module_utils.people.accounts import bad_hashes
from mountwright.cli import app
from people_lab import KEY, Lab, warned

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")

VAULT = VaultLib([("default", SECRET := VaultSecret(b"sesame"))])
OLD = f"$6$salt${'x' * 86}"
ROSTER = f"""user,uid,name,email,ssh_key,state
ida,20001,=Ida Ö,@ida,,
no,20002,No,no@uni.example,,staff
keyed,20003,,,{KEY},
gone,20004,,,,left
"""


class VaultedLab(Lab):
    def __init__(self, home):
        super().__init__(home)
        self.roster.write_text(ROSTER)
        self.vault, self.private = self.folder / "group_vars/all/password_hashes.yml", home / "mountwright-passwords"
        (home / "key").write_text("sesame\n")
        self.opening = ["--vault-id", str(home / "key")]

    def run(self, *options):
        words = ["people", "passwords", "-i", str(self.folder), "--json", *self.opening, *map(str, options)]
        self.said = CliRunner().invoke(app, words, catch_exceptions=False)
        return json.loads(self.said.stdout)

    def refused(self, *options):
        before = {path: path.read_bytes() for path in self.folder.rglob("*.yml")}
        (error,) = self.run("--yes", *options)["errors"]
        assert before == {path: path.read_bytes() for path in self.folder.rglob("*.yml")} and not self.mailed()
        return error["message"]

    def use_vault(self, text, name="group_vars/all/vault.yml"):
        self.vault = self.folder / name
        self.vault.write_bytes(VAULT.encrypt(text, SECRET, vault_id="lab"))

    def text(self):
        return VAULT.decrypt(self.vault.read_bytes()).decode()

    def hashes(self):
        return yaml.safe_load(self.text())["lab_password_hashes"]

    def mailed(self):
        texts = [path.read_text("utf-8-sig") for path in sorted(self.private.glob("*.csv"))]
        return [row for text in texts for row in csv.DictReader(text.splitlines())]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return VaultedLab(tmp_path)


def opens(password, hashed):
    """As a login decides it."""
    if not (library := ctypes.util.find_library("crypt")):
        pytest.skip("needs libcrypt")
    crypt = ctypes.CDLL(library).crypt
    crypt.restype = ctypes.c_char_p
    return crypt(password.encode(), hashed.encode()) == hashed.encode()


def test_whoever_cannot_log_in_gets_a_password_once(lab):
    assert lab.run()["waiting"] == ["ida", "no"] and not lab.vault.exists() and not lab.private.exists()
    (file,) = lab.run("--yes")["files"]
    (ida, no), hashes = lab.mailed(), lab.hashes()
    assert file["users"] == [*hashes] == ["ida", "no"] and not [*bad_hashes(hashes)]
    assert opens(ida["password"], hashes["ida"]) and opens(no["password"], hashes["no"])
    assert not opens(ida["password"], hashes["no"]) and ida["password"] not in lab.said.output
    assert (ida["name"], ida["email"], no["email"]) == ("'=Ida Ö", "'@ida", "no@uni.example")
    assert re.fullmatch(r"[a-x]{4}(-[a-x]{4}){3}", ida["password"])
    assert (os.stat(file["path"]).st_mode & 0o777, lab.private.stat().st_mode & 0o777) == (0o600, 0o700)
    before = lab.vault.read_bytes()
    assert not lab.run("--yes")["written"] and lab.vault.read_bytes() == before
    assert lab.run("--yes", "--also-with-keys")["files"][0]["users"] == ["keyed"]


def test_a_reset_changes_one_person_and_keeps_the_earlier_file(lab):
    lab.run("--yes")
    before = lab.hashes()
    lab.run("--yes", "--reset", "IDA")
    (old, _, new), after = lab.mailed(), lab.hashes()
    assert after["no"] == before["no"] and opens(new["password"], after["ida"])
    assert not opens(old["password"], after["ida"])


@pytest.mark.parametrize(
    "written",
    [
        "",
        " {}",
        f" {{zed: {OLD}}}",
        f"\n    zed: '{OLD}'  # the guest\n    ida:",
        f"\r\n  zed: {OLD}\r\n  ida: {OLD}\r",
        f"\n  ida: >\n    {OLD}\n",
    ],
)
def test_the_rest_of_a_vault_stays_as_it_was(lab, written):
    start, end = "# Zoë's\nmine: 0755\nlab_password_hashes:", "\n# the last\nother: !unsafe '{{'\n"
    lab.use_vault(start + written + end)
    lab.vault.chmod(0o640)
    lab.run("--yes", "--reset", "ida,no")
    text = lab.text()
    assert text.startswith(start) and text.endswith(end) and ("the guest" in text) == ("the guest" in written)
    hashes = yaml.safe_load(text.replace("!unsafe", ""))["lab_password_hashes"]
    assert [opens(row["password"], hashes[row["user"]]) for row in lab.mailed()] == [True, True]
    assert hashes.get("zed") == (OLD if "zed" in written else None)
    assert lab.vault.read_text().startswith("$ANSIBLE_VAULT;1.2;AES256;lab\n")
    assert lab.vault.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        ("lab_password_hashes: '{{ mine }}'", "group_vars/all/vault.yml", "Move the hashes"),
        ("lab_password_hashes: {}", "group_vars/clients.yml", None),
        (f"mine: &both {{zed: {OLD}}}\nlab_password_hashes: *both", "group_vars/all/vault.yml", "edited safely"),
    ],
)
def test_hashes_are_added_only_where_that_is_exact(lab, text, name, reason):
    lab.use_vault(text, name)
    if reason:
        assert reason in lab.refused()
    else:
        assert lab.run("--yes")["vault"] == str(lab.vault) and [*lab.hashes()] == ["ida", "no"]


def test_wrong_input_is_refused_and_nothing_is_made(lab, monkeypatch):
    assert "nobody active" in lab.refused("--reset", "gone")
    assert "would lie in the inventory" in lab.refused("--output", lab.folder / "group_vars")
    assert "would lie in the inventory" in lab.refused("--output", lab.folder)
    assert "There is no folder" in lab.refused("--output", lab.folder.parent / "missing")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert "OpenSSL 1.1.1" in lab.refused()
    lab.opening, typed = [], iter(["sesame", "seasme"])
    assert "Give the vault password" in lab.refused()
    monkeypatch.setattr(getpass, "getpass", lambda _: next(typed))
    assert "passwords differ" in lab.refused("--ask-vault-pass")


@pytest.mark.slow
def test_hashes_in_an_extra_variable_are_refused(lab):
    """In a process of its own, since Ansible keeps extra variables for good."""
    extra = ["-e", '{"lab_password_hashes": {}}']
    done = labs.command("mountwright", "people", "passwords", "-i", lab.folder, "--yes", *lab.opening, *extra)
    assert done.returncode == 2 and "extra variable" in done.stderr and not lab.vault.exists()


def test_no_hash_goes_into_a_file_that_is_not_encrypted(lab):
    (lab.folder / "group_vars/all/plain.yml").write_text(f"lab_password_hashes: {{zed: {OLD}}}")
    assert "ansible-vault encrypt" in lab.refused()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_ansible_reads_the_hashes_beside_a_single_all_yml_and_git_sees_no_password(lab, tmp_path):
    (lab.folder / "group_vars/all/lab.yml").rename(single := lab.folder / "group_vars/all.yml")
    single.write_text(single.read_text().replace("group_vars/all/people.csv", str(lab.roster.rename(tmp_path / "r"))))
    lab.roster.parent.rmdir()
    lab.run("--yes")
    seen = json.loads(labs.command("ansible-inventory", "-i", lab.folder, "--host", "spark-01", *lab.opening).stdout)
    assert "lab_shares" in seen and opens(lab.mailed()[1]["password"], seen["lab_password_hashes"]["no"])
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    added = subprocess.check_output(["git", "-C", tmp_path, "add", "--dry-run", "."], text=True)
    assert "password_hashes.yml" in added and "mountwright-passwords" not in added


def is_killed_at(step, lab, options):
    """With SIGKILL, just before the command's nth rename."""
    if not (child := os.fork()):
        steps = itertools.count()

        def dying(rename):
            return lambda *paths: os.kill(os.getpid(), signal.SIGKILL) if next(steps) == step else rename(*paths)

        try:
            os.replace, os.rename = dying(os.replace), dying(os.rename)
            lab.run(*options)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.slow
@pytest.mark.parametrize("options", [("--yes",), ("--yes", "--reset", "ida,no")])
@pytest.mark.parametrize("step", range(4))
def test_a_killed_run_loses_no_password_and_leaves_no_false_one(lab, step, options):
    assert is_killed_at(step, lab, options)
    stored = lab.hashes() if lab.vault.exists() else None
    assert lab.run(*options)["written"]
    assert [opens(row["password"], lab.hashes()[row["user"]]) for row in lab.mailed()] == [True, True]
    assert stored == (lab.hashes() if step == 3 else None)
    assert sorted(path.name[:10] for path in lab.private.iterdir()) == [".gitignore", "passwords-"]


def test_an_import_says_once_who_cannot_log_in(lab):
    def warning(*options):
        return warned(lab.take("user\nkim\n", "--add-only", *options))

    assert warning().count("no SSH key and no password, and cannot log in: ida, no, kim.") == 1
    lab.run("--yes")
    assert warning(*lab.opening) == ""
    assert "unless the vault has a password for them: ida, no, kim." in warning()
