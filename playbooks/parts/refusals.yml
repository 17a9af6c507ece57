---
# A refusal fails every server of its system. Ansible ends the run for that only if none was down or had failed before.
# Lustre's precheck is part of the decision in stores.yml, which ends the run itself.
- name: End a refused run
  hosts: "{{ 'mountwright_on' if ['minio_servers', 'ceph_servers'] | select('in', groups | default({})) | list else '!all' }}"
  gather_facts: false
  max_fail_percentage: 0
  tags: [always]
  tasks:
    - name: No storage system has refused the run  # noqa: run-once[task]
      ansible.builtin.fail:
        msg: The run ends here, for the refusal above.
      loop: [__minio_server_before, __minio_server_stranded, ceph_server_decision, mountwright_ceph_stranded]
      when: >-
        (groups.minio_servers | default([]) + groups.ceph_servers | default([])) | map('extract', hostvars)
        | selectattr(item ~ '.failed', 'defined') | selectattr(item ~ '.failed') | list | length > 0
      run_once: true
