---
# ansible-playbook -i lab playbooks/uninstall.yml -e lab_uninstall=spark-01,spark-02; see docs/uninstall.md.
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml
  vars:
    mountwright_job: uninstall

- name: Uninstall
  hosts: all
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    failed_users: "{{ mountwright_lab.uninstall.waits_for[inventory_hostname] | difference(ansible_play_hosts) }}"
  tasks:
    - name: The hosts that were named are uninstalled
      when: inventory_hostname in mountwright_lab.uninstall.hosts
      block:
        - name: Nothing is in use
          mountwright.storage.uninstall:
            step: check
            leaving: "{{ mountwright_lab.uninstall.addresses }}"
          timeout: 900

        - name: Shares are unmounted
          mountwright.storage.uninstall:
            step: unmount
          when: failed_users | length == 0
          timeout: 3600

        - name: A host stays for those that still need it
          ansible.builtin.fail:
            msg: It stays, since {{ failed_users | sort | join(', ') }} failed and may still need it. Fix that, and run again.
          when: failed_users | length > 0

        - name: Mountwright's files and services are gone
          mountwright.storage.uninstall:
            step: remove
          register: mountwright_uninstalled
          timeout: 3600

        - name: Show how to reach the data by hand
          ansible.builtin.debug:
            msg: "{{ mountwright_uninstalled.measured[0].by_hand.splitlines() }}"
