---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ kerberos_staged }}"
  when: preflight_machine is undefined

- name: Kerberos is set up
  mountwright.storage.kerberos:
    <<: &settings
      host: "{{ kerberos_host }}"
      files: "{{ __kerberos_files if kerberos_host else {} }}"
      names: "{{ __kerberos_names if kerberos_host else [] }}"
      time_packages: "{{ __kerberos_time_packages }}"
      staged: "{{ kerberos_staged }}"
    keytab: "{{ lookup('mountwright.storage.keytab', kerberos_host.keytab) if kerberos_host.keytab | default(none) and not kerberos_staged else '' }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  register: __kerberos_state
  timeout: 3600

- name: A host that needs a keytab gets one
  when: __kerberos_state.needs_keytab and not ansible_check_mode
  block:
    - name: The password is at hand
      ansible.builtin.assert:
        that: kerberos_password is string and kerberos_password | trim | length > 0
        fail_msg: lab_kerberos_password is not set, or is not text. Put it in a vault file, in quotes.
        quiet: true

    - name: Settle the issuer's address
      ansible.builtin.import_role:
        name: mountwright.storage.preflight
        tasks_from: delegates
      vars:
        preflight_delegates: "{{ [kerberos_host.issuer | default('')] | select }}"

    - name: The keytab is issued
      mountwright.storage.keytab:
        host: "{{ kerberos_host }}"
        password: "{{ kerberos_password | trim }}"
      delegate_to: "{{ kerberos_host.issuer | default(inventory_hostname, true) }}"
      vars:
        ansible_pipelining: true  # so that the password is in no file
      register: __kerberos_issued
      no_log: true
      throttle: 4
      timeout: 900

    - name: The keytab is in place
      mountwright.storage.kerberos:
        <<: *settings
        keytab: "{{ __kerberos_issued.keytab }}"
        problem: "{{ __kerberos_issued.problem }}"
      vars:
        ansible_pipelining: true  # so that no secret is in a temporary file
      timeout: 3600
