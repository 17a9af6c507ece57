---
- name: Pools of block devices have their images, and no key too many
  mountwright.storage.ceph_rbd:
    cluster: "{{ ceph_rbd_cluster }}"
    leave_behind: "{{ query('mountwright.storage.consent', 'lab_leave_behind') }}"
  when:
    - not ceph_rbd_cluster.staged
    - "[inventory_hostname] == (ansible_play_hosts | select('in', ceph_rbd_cluster.monitors))[:1]"
  timeout: 14400
