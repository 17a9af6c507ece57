---
- name: Check for space, and make the scratch folder
  mountwright.storage.bench:
    step: create
    host: "{{ inventory_hostname }}"
    bench: "{{ bench_schedule }}"
  when: inventory_hostname == bench_schedule.clients[0]
  timeout: 600

- name: Get ready
  mountwright.storage.bench:
    step: attach
    host: "{{ inventory_hostname }}"
    bench: "{{ bench_schedule }}"
  timeout: 600

- name: Measure each link alone
  mountwright.storage.bench:
    step: links
    host: "{{ inventory_hostname }}"
    bench: "{{ bench_schedule }}"
  when: inventory_hostname in bench_schedule.clients
  throttle: 1
  timeout: 3600

- name: Run each round
  ansible.builtin.include_tasks: round.yml
  loop: "{{ range(bench_schedule.rounds | length) | list }}"
  loop_control:
    loop_var: bench_number
