---
# After the clients, so that nothing is taken from one before it has let go.
- name: Access to Lustre that has ended
  hosts: "{{ groups | default({}) | mountwright.storage.running if 'lustre_mgs' in groups | default({}) else '!all' }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [lustre]
  tasks:
    - name: Hosts may mount only what the inventory gives them
      mountwright.storage.lustre_access:
        file_system: "{{ mountwright_lab.plan.lustre.file_system }}"
        settled: "{{ [] if only_retired | default(false) else ansible_play_hosts }}"
      when: "'lustre_mgs' in group_names and not mountwright_lab.plan.hosts[inventory_hostname].staged"
      timeout: 3600
