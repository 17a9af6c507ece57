"""sshd's key command on real folders. test_real_sshd.py has it under sshd."""

import shutil
import time

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.people import key_command


@pytest.fixture
def keys(tmp_path):
    (tmp_path / "home").mkdir(0o700)
    (tmp_path / "ada").mkdir(0o700)
    (tmp_path / "ada/.ssh").mkdir(0o700)
    (tmp_path / "ada/.ssh/authorized_keys").write_text("key")
    return tmp_path / "ada/.ssh/authorized_keys"


def printed(tmp_path):
    return key_command.keys_of(str(tmp_path / "home"), str(tmp_path / "ada"))


def test_a_key_that_was_taken_back_does_not_return_with_an_outage(keys, tmp_path):
    assert printed(tmp_path) == b"key"
    keys.unlink()
    assert printed(tmp_path) == b""
    shutil.rmtree(tmp_path / "ada")
    assert printed(tmp_path) == b""


def test_a_share_that_is_not_mounted_leaves_the_keys_last_seen(keys, tmp_path):
    printed(tmp_path)
    shutil.rmtree(tmp_path / "ada")
    assert printed(tmp_path) == b"key"


def test_a_share_that_was_slow_to_fail_is_asked_once(keys, tmp_path, monkeypatch):
    printed(tmp_path)
    asked, clock = [], iter([0, 5])
    with monkeypatch.context() as patch:
        patch.setattr(key_command, "_ask", asked.append)
        patch.setattr(time, "monotonic", lambda: next(clock))
        assert [printed(tmp_path), printed(tmp_path), len(asked)] == [b"key", b"key", 1]


def test_a_link_and_a_folder_that_others_can_write_are_not_trusted(keys, tmp_path):
    folder = str(tmp_path / "ada")
    (tmp_path / "ada/link").symlink_to(keys)
    assert key_command.trusted_content(folder, "link") == b""
    (tmp_path / "ada").chmod(0o770)
    assert key_command.trusted_content(folder, *key_command.KEYS_IN_FOLDER) == b""
