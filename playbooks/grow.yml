---
# ansible-playbook -i lab playbooks/grow.yml -e lab_grow=pool; see docs/growing.md.
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml
  vars:
    mountwright_job: grow

- name: Grow a volume
  hosts: all
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tasks:
    - name: The volume fills its disks
      mountwright.storage.grow:
        name: "{{ mountwright_lab.grow.name }}"
        volume: "{{ volume }}"
        erase: "{{ query('mountwright.storage.consent', 'lab_erase') }}"
        trusted_kernels: "{{ query('mountwright.storage.consent', 'lab_trust_kernel') }}"
        passphrases: >-
          {{ {mountwright_lab.grow.name: volume} | mountwright.storage.volume_passphrases(lab_volume_passphrases | default({}))
             if volume.encryption else '' }}
        wait: "{{ lab_grow_wait | default(1209600) }}"
      vars:
        ansible_pipelining: true  # so that no secret is in a temporary file
        volume: "{{ mountwright_lab.plan.hosts[inventory_hostname].volumes[mountwright_lab.grow.name] }}"
      when: inventory_hostname == mountwright_lab.grow.host
      register: mountwright_grown
      timeout: 2500000

    - name: Show the volume's state
      ansible.builtin.debug:
        msg: "{{ mountwright_grown.checks | map(attribute='detail') | list }}"
      when: mountwright_grown.checks is defined
      failed_when: lab_grow_wait is undefined and not mountwright_grown.measured[0].finished
