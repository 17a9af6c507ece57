---
- name: End what the bench started
  mountwright.storage.bench:
    step: stop
    host: "{{ inventory_hostname }}"
    bench: "{{ bench_schedule }}"
  timeout: 600

- name: Remove the scratch folder
  mountwright.storage.bench:
    step: remove
    host: "{{ inventory_hostname }}"
    bench: "{{ bench_schedule }}"
  when: inventory_hostname == ansible_play_hosts | select('in', bench_schedule.clients) | first | default('')
  timeout: 3600
