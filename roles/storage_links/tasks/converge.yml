---
- name: Storage links are up
  mountwright.storage.links:
    links: "{{ storage_links_list }}"
    text: "{{ lookup('mountwright.storage.template', 'netplan.yaml.j2') }}"
    renderer: "{{ preflight_machine.renderer }}"
    host: "{{ inventory_hostname }}"
    packages: "{{ __storage_links_packages + (__storage_links_managing_packages if storage_links_list | selectattr('managed') else []) }}"
    staged: "{{ storage_links_staged }}"
  timeout: 3900

# It only saves a process. With `--skip-tags always`, Ansible could not find the role's end.
- name: Only Debian 12 needs more
  ansible.builtin.meta: end_role
  when: preflight_machine.system != 'debian-12' and 'always' not in ansible_skip_tags

- name: Boot does not wait for a link that nothing requires
  mountwright.storage.owned_files:
    role: storage_links
    files:
      /etc/systemd/system/systemd-networkd-wait-online.service.d/mountwright.conf: >-
        {{ lookup('ansible.builtin.file', 'wait-online.conf', rstrip=false) if storage_links_list | selectattr('managed') else '' }}
  when: preflight_machine.system == 'debian-12'
  timeout: 300
