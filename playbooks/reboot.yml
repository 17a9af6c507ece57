---
# ansible-playbook -i lab playbooks/reboot.yml --limit HOSTS; docs/reboot.md has the options.
- name: Check that hosts are named
  hosts: all
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Only hosts that are named reboot  # noqa: run-once[task]
      ansible.builtin.fail:
        msg: Nothing was rebooted. Name the hosts or groups with --limit.
      when: ansible_limit | default('', true) | length == 0
      run_once: true

- name: Check and plan
  ansible.builtin.import_playbook: plan.yml
  vars:
    mountwright_job: reboot

- name: Ask the directory
  ansible.builtin.import_playbook: parts/directory_members.yml

- name: See who uses the hosts
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tasks:
    - name: Each host says what a reboot would cost
      mountwright.storage.reboot_prepare: &judged
        plan: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
        clusters: "{{ mountwright_lab.plan | mountwright.storage.clusters_for_hosts }}"
        controller_boot_id: "{{ lookup('ansible.builtin.file', '/proc/sys/kernel/random/boot_id', errors='ignore') or '' }}"
        may_end_jobs: "{{ inventory_hostname in query('mountwright.storage.consent', 'lab_end_jobs') }}"
        may_cause_outage: "{{ inventory_hostname in query('mountwright.storage.consent', 'lab_outage') }}"
        again_after_hours: "{{ lab_again_after | default(168) }}"
      register: mountwright_reboot
      timeout: 900

    - name: The hosts are in a safe order  # noqa: run-once[task]
      mountwright.storage.reboot_order:
        at_once: "{{ lab_at_once | default(10) }}"
      run_once: true
      any_errors_fatal: true
      register: mountwright_order

    - name: Show the host's turn, and who uses it
      ansible.builtin.debug:
        msg: "{{ mountwright_order.measured | selectattr('host', '==', inventory_hostname) | first }}"

- name: Reboot
  hosts: "{{ mountwright_turns.hosts | default([], true) or '!all' }}"
  serial: "{{ mountwright_turns.sizes | default([1], true) }}"
  vars:
    mountwright_turns: "{{ hostvars[groups | mountwright.storage.running | first].mountwright_order | default({}) }}"
    mountwright_seconds: "{{ (lab_wait | default(20) | int) * 60 }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  any_errors_fatal: true
  tasks:
    - name: The host may still reboot
      mountwright.storage.reboot_prepare:
        <<: *judged
        begin: true
      register: mountwright_turn
      when: not ansible_check_mode and not mountwright_reboot.survey.is_finished
      timeout: 900

    - name: The host reboots and answers again  # noqa: no-handler
      ansible.builtin.reboot:
        # A moment later, so that the command's own result still arrives. Inhibitors were counted as jobs.
        reboot_command: /usr/bin/systemd-run --on-active=2 --timer-property=AccuracySec=1 systemctl reboot --check-inhibitors=no
        reboot_timeout: "{{ mountwright_seconds }}"
        connect_timeout: 30
      when: mountwright_turn is changed
      timeout: "{{ 2 * mountwright_seconds + 600 }}"

    - name: The host matches its plan again
      mountwright.storage.reboot_verify:
        plan: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
        people: "{{ mountwright_members.people | default(mountwright_lab.plan.people) }}"
        groups: "{{ mountwright_lab.plan.groups }}"
        clusters: "{{ mountwright_lab.plan | mountwright.storage.clusters_for_hosts }}"
        seconds: "{{ mountwright_seconds // 2 if mountwright_turn is changed else 60 }}"
      register: mountwright_verified
      when: not ansible_check_mode and not mountwright_turn.survey.obstacles | default([])
      timeout: "{{ mountwright_seconds + 3600 }}"

- name: Report what is left
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  vars:
    mountwright_obstacles: "{{ (mountwright_turn.survey | default(mountwright_reboot.survey)).obstacles }}"
    mountwright_faults: "{{ mountwright_verified.checks | default([]) | selectattr('status', '==', 'fault') | map(attribute='detail') }}"
  tasks:
    - name: The host was not refused
      ansible.builtin.fail:
        msg: "It is not rebooted. {{ mountwright_obstacles | join(' ') }}"
      when: mountwright_obstacles | length > 0

    - name: The host has no fault from before
      ansible.builtin.fail:
        msg: "It is back, with the faults that it had before. {{ mountwright_faults | join(' ') }}"
      when: mountwright_faults | length > 0

- name: Report a directory that failed
  ansible.builtin.import_playbook: parts/directory_report.yml
