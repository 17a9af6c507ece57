---
__ceph_client_tools: [ceph-common, kmod]
__ceph_client_has_pools: >-
  {{ inventory_hostname in (ceph_client_cluster.rbd | default({})).values() | map(attribute='clients') | flatten }}
__ceph_client_asking: >-
  {{ ansible_play_hosts | map('extract', hostvars) | selectattr('__ceph_client_state.survey', 'defined')
     | map(attribute='inventory_hostname') | list }}
__ceph_client_requests: >-
  {{ dict(__ceph_client_asking | zip(__ceph_client_asking | map('extract', hostvars, ['__ceph_client_state', 'survey']))) }}
__ceph_client_keepers: >-
  {{ __ceph_client_keyrings.results | default([]) | selectattr('stat.exists', 'defined') | selectattr('stat.exists')
     | map(attribute='item') | list }}
__ceph_client_no_monitor: >-
  None of {{ ceph_client_cluster.monitors | join(', ') }} answers over SSH and has the key of Ceph's administrator.
  Start one of them, or run site.yml on Ceph's servers first.
