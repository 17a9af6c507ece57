---
# Takes out every desktop of this run that has `lab_state: retired`.
- name: Check and plan
  ansible.builtin.import_playbook: plan.yml
  vars:
    mountwright_job: retire

- name: Check volumes and drives
  ansible.builtin.import_playbook: parts/stores.yml

- name: Judge the changes
  ansible.builtin.import_playbook: parts/changes.yml
  vars:
    mountwright_job: retire

- name: Take mounts and access away
  ansible.builtin.import_playbook: parts/retire.yml

- name: Access to Lustre that has ended
  ansible.builtin.import_playbook: parts/lustre_access.yml
  vars:
    only_retired: true

- name: Switches
  ansible.builtin.import_playbook: parts/switches.yml

- name: Kerberos and the directory
  ansible.builtin.import_playbook: parts/kerberos.yml
  vars:
    only_retired: true

- name: Archive and labdata
  ansible.builtin.import_playbook: parts/archive.yml

- name: Monitoring
  ansible.builtin.import_playbook: parts/monitoring.yml

# Another host may have to back up BeeGFS now. Last, so that a target that is away holds nothing up.
- name: Backup
  ansible.builtin.import_playbook: parts/backup.yml
  when: not mountwright_lab.plan.hosts[inventory_hostname].retired
