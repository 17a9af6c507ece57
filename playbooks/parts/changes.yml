---
# Ends a run that would strand data or end a job, before any host is changed.
- name: Judge the changes
  hosts: >-
    {{ 'mountwright_on' | mountwright.storage.if_run_has(
         ['switches', 'links', 'volumes', 'shares', 'mounts', 'people'] | mountwright.storage.with_system_tags(only_mounted=true),
         ansible_run_tags, ansible_skip_tags) }}
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [always]
  tasks:
    - name: Hosts say what they serve and mount
      mountwright.storage.shares_survey:
        plan: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
        beegfs_folders: "{{ mountwright_lab.plan.beegfs.folders | default([]) | map(attribute='path') }}"
        cephfs_folders: "{{ mountwright_lab.plan.ceph.folders | default([]) | map(attribute='path') }}"
      when:
        - "'switches' not in group_names and not mountwright_lab.plan.hosts[inventory_hostname].staged"
        - preflight_machine.survey is undefined
      register: mountwright_survey
      timeout: 600

    - name: The plan is compared with the live lab  # noqa: run-once[task]
      mountwright.storage.judge_changes:
        after: survey
        job: "{{ mountwright_job | default('site') }}"
      run_once: true
      any_errors_fatal: true
      register: mountwright_changes

    - name: Hosts with nothing to settle are left out
      ansible.builtin.meta: end_host
      when: mountwright_changes.questions | length == 0 and inventory_hostname not in mountwright_changes.former_servers

    - name: Find who uses the mounts that change, and unmount idle ones
      ansible.builtin.include_tasks: tasks/let_go.yml
      when: mountwright_changes.questions | length > 0

    - name: A former NFS server no longer exports the shares
      mountwright.storage.shares_in_use:
        unexport: true
      when: inventory_hostname in mountwright_changes.former_servers
      timeout: 600
