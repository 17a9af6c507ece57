---
# What an administrator would write with stock modules. It gathers no facts and verifies nothing, both in its favour.
- name: Desktops, the plain way
  hosts: clients
  gather_facts: false
  become: true
  tasks:
    - name: Packages are installed
      ansible.builtin.command: dpkg-query --show iproute2 iputils-ping kmod netplan.io nfs-common udev
      changed_when: false

    - name: Config files are in place
      ansible.builtin.copy:
        content: "{{ item.text }}"
        dest: "{{ item.path }}"
        mode: "{{ item.mode }}"
      loop: "{{ files[inventory_hostname] }}"
      loop_control:
        label: "{{ item.path }}"

    - name: Automounts are enabled
      ansible.builtin.systemd_service:
        name: shared-{{ item }}.automount
        enabled: true
      loop: "{{ lab_shares | list }}"

    - name: The shared group exists
      ansible.builtin.group:
        name: vision
        gid: "{{ lab_people.groups.vision }}"

    # useradd makes each person's own group, which saves a loop.
    - name: Accounts and their homes exist
      ansible.builtin.user:
        name: "{{ item.user }}"
        uid: "{{ item.uid }}"
        groups: "{{ item.groups }}"
        comment: "{{ item.name }},,,,mountwright"
        shell: /bin/bash
      loop: "{{ people }}"
      loop_control: &by_user
        label: "{{ item.user }}"
      tags: [each_person]

    - name: Keys are in place
      ansible.builtin.lineinfile:
        path: /etc/ssh/mountwright-keys/{{ item.user }}
        line: "{{ item.ssh_keys[0] }}"
        create: true
        mode: "0644"
      loop: "{{ people }}"
      loop_control: *by_user
      tags: [each_person]
