---
- name: Accounts match the roster
  mountwright.storage.people:
    people: "{{ people_list }}"
    groups: "{{ people_groups }}"
    host: "{{ people_host }}"
    hashes: "{{ people_password_hashes if people_host.logins else {} }}"
    sshd_rules: "{{ lookup('mountwright.storage.template', 'sshd.conf.j2') }}"
    part: "{{ people_part }}"
    staged: "{{ people_staged }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  register: people_result
  when: people_part != 'rest' or people_result.more_to_do | default(false)
  timeout: 3600
