---
- name: The tools are installed, and the share answers
  mountwright.storage.bench:
    step: equip
    host: "{{ inventory_hostname }}"
    bench: "{{ bench_schedule }}"
    tools: "{{ __bench_client_extras if inventory_hostname in bench_schedule.clients else __bench_server_extras }}"
  timeout: 3000
