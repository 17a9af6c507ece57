---
# cephadm runs each daemon with `podman --init`, which needs catatonit, and reaches hosts over SSH and sudo.
__ceph_server_tools: [podman, catatonit, lvm2, openssh-server, sudo, smartmontools]
__ceph_server_clock: [systemd-timesyncd]
__ceph_server_erase: "{{ query('mountwright.storage.consent', 'lab_erase') }}"
__ceph_server_surveys: [__ceph_server_asked, __ceph_server_found]
__ceph_server_first_monitor: >-
  {{ ceph_server_cluster.monitors | select('in', ansible_play_hosts) | first | default('') }}
