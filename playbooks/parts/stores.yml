---
- name: Survey volumes and drives
  hosts: &hosts >-
    {{ groups | default({}) | mountwright.storage.running | mountwright.storage.if_run_has(
         ['links', 'volumes', 'mounts', 'people', 'labdata'] | mountwright.storage.with_system_tags,
         ansible_run_tags, ansible_skip_tags) }}
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [always]
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  tasks:
    - name: Hosts that store nothing are left out
      ansible.builtin.meta: end_host
      when: not (planned.is_server or preflight_machine.installed.archive)

    - name: Look at what the servers hold
      mountwright.storage.stores_survey:
        planned: "{{ planned }}"
        erase: "{{ query('mountwright.storage.consent', 'lab_erase') }}"
        force_start: "{{ query('mountwright.storage.consent', 'lab_force_start') }}"
      register: mountwright_stores
      timeout: 7200

# A refusal ends the run.
- name: Check volumes and drives
  hosts: *hosts
  gather_facts: false
  max_fail_percentage: 0  # or the run would go on to the switches, if some host had failed before
  tags: [always]
  tasks:
    - name: No volume or drive is stranded  # noqa: run-once[task]
      mountwright.storage.stores_decide:
        surveys_in: [mountwright_stores]
        leave_behind: "{{ query('mountwright.storage.consent', 'lab_leave_behind') }}"
      run_once: true
      any_errors_fatal: true
