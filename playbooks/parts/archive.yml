---
- name: Archive and labdata
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  tasks:
    - name: Hosts with neither are left out
      ansible.builtin.meta: end_host
      tags: [always]
      when:
        - planned.archive is none and not preflight_machine.installed.archive
        - planned.labdata is none and not preflight_machine.has_labdata

    - name: The archive is served, or no longer
      ansible.builtin.include_role:
        name: mountwright.storage.archive
        apply:
          tags: [archive]
      tags: [archive]
      vars:
        archive_server: "{{ planned.archive or {} }}"
        archive_write_key: "{{ lab_archive_write_key | default('') }}"
        archive_staged: "{{ planned.staged }}"
      when: planned.archive is not none or preflight_machine.installed.archive

    - name: Clients have labdata, or no longer
      ansible.builtin.include_role:
        name: mountwright.storage.labdata
        apply:
          tags: [labdata]
      tags: [labdata]
      vars:
        labdata_client: "{{ planned.labdata or {} }}"
        labdata_archive_write_key: "{{ lab_archive_write_key | default('') }}"
        labdata_minio_secret_keys: >-
          {{ mountwright_lab.plan | mountwright.storage.s3_secret_keys(
               lab_minio_secret_keys | default({}, true), lab_ceph_secret_keys | default({}, true))
             if planned.labdata.drains | default({}) else {} }}
        labdata_staged: "{{ planned.staged }}"
      when: planned.labdata is not none or preflight_machine.has_labdata
