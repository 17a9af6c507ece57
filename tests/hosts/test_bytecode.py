"""What a host keeps of compiling a module, with real zip files and a real Python."""

import subprocess
import sys
import zipfile

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core import bytecode
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.adapter import with_kept_bytecode


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setattr(bytecode, "FOLDER", str(tmp_path / "kept"))
    monkeypatch.setattr(bytecode.PayloadImporter, "may_write", True)
    return tmp_path / "kept"


@pytest.fixture
def payload(tmp_path_factory):
    def pack(source):
        path = tmp_path_factory.mktemp("run") / "ansible_links_payload.zip"
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("lab/__init__.py", "")
            archive.writestr("lab/links.py", source)
        return path

    return pack


def mtu_in(path):
    exec(bytecode.PayloadImporter(f"{path}/lab").get_code("lab.links"), found := {})
    return found["MTU"]


def test_the_same_source_is_compiled_once_and_a_changed_one_anew(kept, payload, monkeypatch):
    assert [mtu_in(payload(f"MTU = {mtu}")) for mtu in (1500, 9000)] == [1500, 9000]
    assert (kept.stat().st_mode & 0o777, len(list(kept.iterdir()))) == (0o700, 2)
    monkeypatch.setattr(bytecode, "compile", lambda *_, **__: pytest.fail("compiled again"), raising=False)
    assert mtu_in(payload("MTU = 1500")) == 1500


@pytest.mark.parametrize("damage", [b"", b"\xff\xff", b"N"])
def test_a_damaged_file_is_made_anew(kept, payload, damage):
    mtu_in(payload("MTU = 1500"))
    [file] = kept.iterdir()
    file.write_bytes(damage)
    assert (mtu_in(payload("MTU = 1500")), file.read_bytes() != damage) == (1500, True)


def test_a_host_that_cannot_keep_it_still_runs_it(kept, payload):
    kept.write_text("in the way")
    assert mtu_in(payload("MTU = 1500")) == 1500


@pytest.mark.parametrize(
    ("check_mode", "uid", "has_booted", "writes"),
    [(False, 0, True, True), (True, 0, True, False), (False, 1000, True, False), (False, 0, False, False)],
)
def test_only_a_real_run_as_root_on_a_booted_host_writes(
    kept, payload, monkeypatch, check_mode, uid, has_booted, writes
):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path_hooks", [])
        patch.setattr("os.geteuid", lambda: uid)
        patch.setattr("os.path.isdir", lambda _: has_booted)
        bytecode.install(check_mode)
    assert (mtu_in(payload("MTU = 1500")), kept.exists()) == (1500, writes)


@pytest.mark.parametrize(("mode", "is_used"), [(0o755, True), (0o775, False), (0o1777, False)])
def test_nothing_is_loaded_from_where_another_user_could_have_put_it(kept, monkeypatch, mode, is_used):
    kept.parent.chmod(mode)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path_hooks", hooks := [])
        bytecode.install(check_mode=False)
    assert hooks == [bytecode.PayloadImporter] * is_used


def test_a_payload_imports_through_it_and_its_source_can_still_be_read(payload):
    path = payload("MTU = 9000\n")
    wrapper = f"""import sys
if __name__ == "__main__":
    sys.path.insert(0, "{path}")
    import inspect, json, lab.links as links
    print(type(links.__loader__).__name__, links.__file__, inspect.getsource(links))
"""
    sent = with_kept_bytecode(wrapper.encode(), check_mode=True)
    done = subprocess.run([sys.executable, "-I"], input=sent, capture_output=True, timeout=60, check=True)
    assert done.stdout.decode().strip() == f"PayloadImporter {path}/lab/links.py MTU = 9000"
