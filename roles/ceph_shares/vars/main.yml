---
__ceph_shares_tools: [ceph-common, kmod]
__ceph_shares_keepers: "{{ ceph_shares_cluster.monitors | select('in', ansible_play_hosts) | list }}"
__ceph_shares_is_needed: "{{ ceph_shares_cluster.folders | length > 0 or preflight_machine.installed.ceph }}"
