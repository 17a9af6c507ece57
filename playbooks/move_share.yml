---
# ansible-playbook -i lab playbooks/move_share.yml -e '{"lab_move": {"share": "work"}}'; see docs/moving.md.
- name: Check, plan, and end what an earlier move has left running
  ansible.builtin.import_playbook: abort_move.yml

- name: Ask the directory
  ansible.builtin.import_playbook: parts/directory_members.yml

- name: Find the share
  ansible.builtin.import_playbook: parts/move_route.yml

- name: Move the share
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  any_errors_fatal: true
  vars:
    route: "{{ mountwright_move.route }}"
  tasks:
    - name: Check mode cannot go past the copy
      ansible.builtin.fail:
        msg: Check mode ends here, since all that follows needs the copy. playbooks/copy_share.yml --check shows the move.
      when: ansible_check_mode

    - name: The share moves, or its writers get it back
      when: route is not none
      block:
        - name: Copy
          ansible.builtin.import_tasks: parts/tasks/move_copy.yml
          when: mountwright_move.copies

        - name: Pause for the last pass
          ansible.builtin.import_tasks: parts/tasks/move_last_pass.yml
          when: mountwright_move.copies

        - name: The old copy is set aside
          mountwright.storage.move_share:
            step: retire
            route: "{{ route }}"
            handed: "{{ mountwright_fenced.answers | default({}) }}"
          when: inventory_hostname == route.source.host
          register: mountwright_retired
          timeout: 604800

        - name: The backup follows the share
          mountwright.storage.move_share:
            step: adopt
            route: "{{ route }}"
            handed: "{{ hostvars[route.source.host].mountwright_retired.answers }}"
          when: inventory_hostname == route.target.host
          timeout: 900

        - name: Stop the copy and close its access
          ansible.builtin.import_tasks: parts/tasks/move_close.yml
      rescue:
        - name: Give the share back
          ansible.builtin.import_tasks: parts/tasks/move_close.yml

        - name: End the run
          ansible.builtin.fail:
            msg: The move did not finish. What was copied is kept, and the same command goes on from there.

- name: NFS servers
  ansible.builtin.import_playbook: parts/nfs_servers.yml

- name: CephFS
  ansible.builtin.import_playbook: parts/ceph_shares.yml
  when: mountwright_move.server == 'CephFS'

# A server that has failed is in no later play.
- name: Hold the clients until there is a share to go to
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: The new server exports the share  # noqa: run-once[task]
      ansible.builtin.fail:
        msg: >-
          {{ mountwright_move.server }} does not serve the share yet, so the programs go on waiting.
          Fix what failed there, and run the same command again.
      when: (mountwright_move.keepers or [mountwright_move.server]) is not subset(ansible_play_hosts + ['BeeGFS'])
      run_once: true

- name: Audit
  ansible.builtin.import_playbook: parts/audit.yml

- name: Switch the clients
  hosts: "{{ groups | default({}) | mountwright.storage.running('clients') }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    new_mounts: "{{ mountwright_move.new_mounts[inventory_hostname] | default([]) }}"
    kind: "{{ new_mounts[0].type | default('nfs') }}"
  tasks:
    - name: Programs go on, over NFS
      ansible.builtin.include_role:
        name: mountwright.storage.nfs_client
        tasks_from: switch
      vars:
        nfs_client_mounts: "{{ new_mounts }}"
      when: inventory_hostname in mountwright_move.new_mounts and kind == 'nfs'

    - name: Programs go on, over BeeGFS
      ansible.builtin.include_role:
        name: mountwright.storage.beegfs_client
        tasks_from: switch
      vars:
        beegfs_client_shares: "{{ new_mounts }}"
      when: kind == 'beegfs'

    - name: Programs go on, over CephFS
      mountwright.storage.move_share:
        step: switch
        new_mounts: "{{ new_mounts }}"
        ceph: "{{ mountwright_lab.plan.ceph }}"
        handed: "{{ hostvars[mountwright_move.keepers[0]].mountwright_subvolume.answers }}"
      when: kind == 'cephfs'
      timeout: 900

- name: Bring the rest of the lab in line, and verify it
  ansible.builtin.import_playbook: site.yml

- name: List the old copies
  ansible.builtin.import_playbook: parts/old_copies.yml
