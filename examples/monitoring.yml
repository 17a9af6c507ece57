---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Run the exporters and Prometheus
  hosts: nfs_servers:clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.monitoring
      vars:
        monitoring_plan: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
        monitoring_minio: "{{ mountwright_lab.plan.minio }}"
        monitoring_beegfs: "{{ mountwright_lab.plan.beegfs }}"
        monitoring_settings: "{{ lab_monitoring }}"
        monitoring_smtp_password: "{{ lab_smtp_password | default('') }}"
