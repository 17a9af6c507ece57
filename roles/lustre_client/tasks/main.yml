---
# With `--skip-tags always`, Ansible could not find the role's end.
- name: Hosts that have nothing of Lustre, and get nothing, are left out
  ansible.builtin.meta: end_role
  when:
    - lustre_client_host | length == 0 and not preflight_machine.installed.lustre | default(true)
    - "'always' not in ansible_skip_tags"

- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ lustre_client_staged }}"
  when: preflight_machine is undefined

- name: Packages
  ansible.builtin.import_tasks: packages.yml

- name: LNet is up on the storage link, and shares are at their mount points
  mountwright.storage.lustre_mounts:
    shares: >-
      {{ query('mountwright.storage.with_files', lustre_client_shares,
               name='mount', templates={'mount': 'share.mount.j2', 'automount': 'share.automount.j2'}) }}
    host: "{{ lustre_client_host }}"
    subnet: "{{ lustre_client_cluster.subnet | default('') }}"
    network: "{{ __lustre_client_network if lustre_client_host else {} }}"
    staged: "{{ lustre_client_staged }}"
  timeout: 7200
