---
- name: Hosts say who uses what would change
  mountwright.storage.shares_in_use:
    questions: "{{ mountwright_changes.questions[inventory_hostname] }}"
  when: inventory_hostname in mountwright_changes.questions
  register: mountwright_answers
  timeout: 14400

- name: No file is stranded, and no job is in the way  # noqa: run-once[task]
  mountwright.storage.judge_changes:
    after: answers
    job: "{{ mountwright_job | default('site') }}"
  run_once: true
  any_errors_fatal: true
  register: mountwright_verdict

# What a switch or a host would refuse must come out while the clients still have their mounts.
- name: Every link can change
  when: mountwright_verdict.changes_addresses and not ansible_check_mode
  any_errors_fatal: true
  block:
    - name: Rehearse the switches
      ansible.builtin.include_role:
        name: mountwright.storage.sonic_switch
      vars:
        sonic_switch_plan: "{{ mountwright_lab.plan.switches[inventory_hostname] }}"
        sonic_switch_dry_run: true
      when: "'switches' in group_names"

    - name: Rehearse the links
      ansible.builtin.include_role:
        name: mountwright.storage.storage_links
        tasks_from: precheck
      vars:
        storage_links_list: "{{ mountwright_lab.plan.hosts[inventory_hostname].links }}"
      when: mountwright_survey.survey is defined or preflight_machine.survey is defined

- name: All clients unmount, or none does
  when: mountwright_verdict.releases | length > 0
  block:
    - name: Clients unmount the shares that change
      mountwright.storage.shares_in_use:
        release: "{{ mountwright_verdict.releases[inventory_hostname] }}"
        # Longer than the next task may take.
        minutes: "{{ 270 if mountwright_verdict.questions else 30 }}"
      when: inventory_hostname in mountwright_verdict.releases
      register: mountwright_released
      timeout: 3600

    - name: Copies are compared again, now that nobody writes
      mountwright.storage.shares_in_use:
        questions: "{{ mountwright_verdict.questions[inventory_hostname] }}"
      when: inventory_hostname in mountwright_verdict.questions
      register: mountwright_answers_again
      timeout: 14400

    - name: The change is judged a last time  # noqa: run-once[task]
      mountwright.storage.judge_changes:
        after: release
        job: "{{ mountwright_job | default('site') }}"
      run_once: true
      any_errors_fatal: true
      register: mountwright_last_word

    - name: Clients mount their shares again
      mountwright.storage.shares_in_use:
        take_back: "{{ mountwright_verdict.releases[inventory_hostname] }}"
      when: mountwright_last_word.refusal | length > 0 and inventory_hostname in mountwright_verdict.releases
      timeout: 600

    - name: End the run  # noqa: run-once[task]
      ansible.builtin.fail:
        msg: "{{ mountwright_last_word.refusal }}"
      run_once: true
      any_errors_fatal: true
      when: mountwright_last_word.refusal | length > 0

    - name: Clients wait half an hour for the rest of the run
      mountwright.storage.shares_in_use:
        release: "{{ mountwright_verdict.releases[inventory_hostname] }}"
      when: mountwright_verdict.questions | length > 0 and inventory_hostname in mountwright_verdict.releases and not ansible_check_mode
      timeout: 3600
