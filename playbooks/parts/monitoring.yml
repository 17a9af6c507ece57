---
- name: Monitoring
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [monitoring]
  tasks:
    - name: Hosts that are not watched are left out
      ansible.builtin.meta: end_host
      when: mountwright_lab.plan.hosts[inventory_hostname].monitoring is none and not preflight_machine.is_watched

    - name: Hosts are watched, or no longer
      ansible.builtin.include_role:
        name: mountwright.storage.monitoring
      vars:
        monitoring_plan: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
        monitoring_clusters: "{{ mountwright_lab.plan | mountwright.storage.clusters_for_hosts }}"
        monitoring_settings: "{{ lab_monitoring | default({}, true) }}"
        monitoring_smtp_password: "{{ lab_smtp_password | default('') }}"
