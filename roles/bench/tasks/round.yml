---
- name: "{{ bench_schedule.rounds[bench_number].title }}"
  mountwright.storage.bench:
    step: round
    host: "{{ inventory_hostname }}"
    bench: "{{ bench_schedule }}"
    number: "{{ bench_number }}"
  when: inventory_hostname in bench_schedule.rounds[bench_number].hosts
  timeout: "{{ bench_schedule.rounds[bench_number].most_seconds + 120 }}"
