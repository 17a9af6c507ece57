"""A delegated task reaches its host, also where `ansible_host` is made from `inventory_hostname`."""

import pytest

import labs

PLAY = """
- hosts: desk
  gather_facts: false
  tasks:
    - import_role: {name: mountwright.storage.preflight, tasks_from: delegates}
      vars: {preflight_delegates: [server, plain]}
    - {raw: "true", delegate_to: "{{ item }}", loop: [server, plain]}
"""
INVENTORY = """
all:
  vars: {ansible_ssh_executable: "%s"}
  hosts:
    desk: {ansible_host: &pattern "{{ inventory_hostname }}.lab.invalid"}
    server: {ansible_host: *pattern}
    plain:
"""


@pytest.mark.slow
def test_a_delegate_outside_the_limit_is_reached_at_its_own_address(tmp_path):
    ssh = tmp_path / "ssh"
    ssh.write_text(f'#!/bin/sh\nshift $(($# - 2)); echo "$1" >>{tmp_path}/reached\n')
    ssh.chmod(0o700)
    (tmp_path / "hosts.yml").write_text(INVENTORY % ssh)
    (tmp_path / "play.yml").write_text(PLAY)
    words = ["-i", tmp_path / "hosts.yml", tmp_path / "play.yml", "--limit=desk"]
    done = labs.command("ansible-playbook", *words, cwd=labs.ROOT)
    assert done.returncode == 0, done
    assert (tmp_path / "reached").read_text().split() == ["server.lab.invalid", "plain"]


def test_every_role_that_delegates_settles_the_address_first():
    def roles_with(text):
        return {path.parts[-3] for path in labs.ROOT.glob("roles/*/tasks/*.yml") if text in path.read_text()}

    assert roles_with("delegate_to:") - {"preflight"} == roles_with("tasks_from: delegates") != set()
