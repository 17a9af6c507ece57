---
# For playbooks/retire.yml, where the desktops themselves may be off.
- name: A monitor's host is in this run
  ansible.builtin.assert:
    that: __ceph_shares_keepers | length > 0
    fail_msg: Its key to CephFS still works, since this run reaches none of {{ ceph_shares_cluster.monitors | join(', ') }}.
    quiet: true
  when: inventory_hostname in ceph_shares_cluster.retired

- name: Retired desktops have no key to CephFS, and no session
  mountwright.storage.ceph_grants:
    cluster: "{{ ceph_shares_cluster }}"
    revoked: "{{ ceph_shares_cluster.retired | list }}"
  when: "[inventory_hostname] == __ceph_shares_keepers[:1]"
  timeout: 3600
