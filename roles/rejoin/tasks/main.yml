---
- name: The host key is trusted
  mountwright.storage.trust:
    address: "{{ rejoin_address }}"
    # The lookup takes this host's name off its own entry, and leaves those of other hosts as they are.
    host_key: "{{ query('mountwright.storage.consent', 'lab_host_key') | reject('match', '.+:SHA256:') | first | default('') }}"
    admin_key: "{{ rejoin_admin_key }}"
  register: rejoin_trust

- name: Use the temporary address, with the key that is filed under the lasting one
  ansible.builtin.set_fact:  # noqa: var-naming[no-role-prefix]
    ansible_ssh_host: "{{ rejoin_address }}"
    ansible_ssh_extra_args: "{{ ansible_ssh_extra_args | default('') }} {{ rejoin_trust.ssh_arguments }}"
  when: rejoin_address | length > 0

- name: Take the machine in, unless it is another member
  block:
    - name: The machine is this desktop, with its name and administrator
      mountwright.storage.enrol:
        name: "{{ inventory_hostname }}"
        others: "{{ rejoin_others }}"
        admin: "{{ rejoin_trust.admin }}"
        key: "{{ rejoin_trust.admin_key }}"
        new_identity: "{{ rejoin_new_identity }}"
      vars:
        ansible_ssh_user: "{{ rejoin_first_user if rejoin_first_user and not rejoin_trust.key_works else rejoin_trust.admin }}"
      register: rejoin_machine
      timeout: 900
  always:
    - name: The key of another member is not left under this name
      mountwright.storage.trust:
        keys: "{{ rejoin_trust.former_keys }}"
      when: rejoin_machine.is_another is defined and rejoin_trust.former_keys is defined

# They came over the connection that was trusted before they were made.
- name: Its new host keys are trusted
  mountwright.storage.trust:
    keys: "{{ rejoin_machine.host_keys }}"
  when: "'make new SSH host keys' in rejoin_machine.changes"
