---
- name: The server is ready for cephadm
  mountwright.storage.ceph_host:
    cluster: "{{ ceph_server_cluster }}"
    host: "{{ inventory_hostname }}"
    overview: "{{ ceph_server_decision.overview or omit }}"
    tools: "{{ __ceph_server_tools }}"
    time_packages: "{{ __ceph_server_clock }}"
  timeout: 10800
