---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ ceph_shares_cluster.staged }}"
  when: preflight_machine is undefined

# First, so that its key is no longer in use when the keys are seen to.
- name: A former monitor's host no longer mounts all of CephFS
  mountwright.storage.ceph_shares:
    <<: &settings
      cluster: "{{ ceph_shares_cluster }}"
      host: "{{ inventory_hostname }}"
      names: "{{ __ceph_shares_tools }}"
  when: inventory_hostname not in ceph_shares_cluster.monitors and preflight_machine.installed.ceph
  timeout: 900

- name: CephFS has its shares, people's folders and keys
  mountwright.storage.ceph_shares:
    <<: *settings
    leads: true
    people: "{{ ceph_shares_people }}"
    leave_behind: "{{ query('mountwright.storage.consent', 'lab_leave_behind') }}"
    is_judged: "{{ mountwright_survey.survey.cephfs_users is defined }}"
  when: __ceph_shares_is_needed and [inventory_hostname] == __ceph_shares_keepers[:1]
  register: __ceph_shares_led
  timeout: 10800

# One at a time, since each may allow the making of an older key for a moment.
- name: The other monitors' hosts mount all of CephFS
  mountwright.storage.ceph_shares:
    <<: *settings
  when: __ceph_shares_is_needed and inventory_hostname in __ceph_shares_keepers and __ceph_shares_led is skipped
  throttle: 1
  timeout: 3600
