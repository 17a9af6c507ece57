---
- name: Gateways, buckets and users are as planned
  mountwright.storage.ceph_s3:
    cluster: "{{ ceph_s3_cluster }}"
    secret_keys: "{{ ceph_s3_secret_keys }}"
    folder: "{{ ceph_s3_folder }}"
    seconds: "{{ ceph_s3_seconds }}"
    leave_behind: "{{ query('mountwright.storage.consent', 'lab_leave_behind') }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  when:
    - not ceph_s3_cluster.staged
    - "[inventory_hostname] == (ansible_play_hosts | select('in', ceph_s3_cluster.monitors))[:1]"
  timeout: 14400
