---
# First, since a volume is bound to the key that this play reads from the host.
- name: Tang
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [volumes]
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  tasks:
    - name: Hosts without Tang are left out
      ansible.builtin.meta: end_host
      when: planned.tang is none

    - name: Tang runs where a volume names it
      ansible.builtin.include_role:
        name: mountwright.storage.tang
      vars:
        tang_server: "{{ planned.tang }}"
        tang_staged: "{{ planned.staged }}"

- name: Disks
  hosts: "{{ groups | default({}) | mountwright.storage.running_servers }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  roles:
    - role: mountwright.storage.volumes
      tags: [volumes]
      vars:
        volumes_by_name: "{{ planned.volumes | combine(planned.drives) }}"
        volumes_passphrases: "{{ lab_volume_passphrases | default({}) }}"
        volumes_thumbprints: "{{ volumes_by_name | mountwright.storage.tang_thumbprints(hostvars) }}"
        volumes_staged: "{{ planned.staged }}"

- name: Tang that is no longer named
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [volumes]
  tasks:
    - name: Desktops without Tang are left out
      ansible.builtin.meta: end_host
      when: not preflight_machine.has_tang and not mountwright_lab.plan.hosts[inventory_hostname].is_server

    - name: Tang goes once every server has been bound without it
      ansible.builtin.include_role:
        name: mountwright.storage.tang
      vars:
        tang_server: {}
      when:
        - preflight_machine.has_tang and mountwright_lab.plan.hosts[inventory_hostname].tang is none
        - mountwright_lab.plan.hosts | mountwright.storage.with_encryption is subset(ansible_play_hosts)
