---
- name: The move's copying and access end
  mountwright.storage.move_close:
    share: "{{ lab_move.share }}"
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname].folders | map(attribute='path') }}"
  when: not mountwright_lab.plan.hosts[inventory_hostname].staged
  register: mountwright_closed
  timeout: 900

- name: Writers get back a share that has not moved
  mountwright.storage.move_share:
    step: switch
  when:
    - mountwright_closed.measured[0].is_paused | default(false)
    - >-
      groups.nfs_servers | map('extract', hostvars) | selectattr('mountwright_closed.measured', 'defined')
      | selectattr('mountwright_closed.measured.0.is_unmoved') | list | length > 0
  timeout: 900
