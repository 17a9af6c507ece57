---
# A task of its own, so that a failure on any client ends the play before any host installs anything.
- name: The share answers, and has room
  mountwright.storage.bench:
    step: look
    host: "{{ inventory_hostname }}"
    bench: "{{ bench_schedule }}"
  when:
    - inventory_hostname in bench_schedule.clients
    - bench_schedule.needed_bytes is defined # not when hosts are only equipped for a later bench
  timeout: 600

- name: The tools are installed
  mountwright.storage.bench:
    step: equip
    host: "{{ inventory_hostname }}"
    bench: "{{ bench_schedule }}"
    tools: "{{ __bench_client_extras if inventory_hostname in bench_schedule.clients else __bench_server_extras }}"
    rdma_tools: "{{ __bench_rdma_tools }}"
  when: ansible_play_hosts | intersect(bench_schedule.clients) | length > 0
  timeout: 3000
