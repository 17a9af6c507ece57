---
- name: Create the twin
  ansible.builtin.import_playbook: ../rehearsal/create.yml
  vars:
    twin_of: lab
    twin_machines: true
    twin_installed: [rsync, prometheus, prometheus-alertmanager, docker.io, docker-cli, podman, crun, uidmap, passt,
                     catatonit, dbus-user-session]

- name: Stop what the packages started
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Services run only where a test or a role starts them
      ansible.builtin.command:
        argv:
          - ssh
          - -F
          - "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/twin/ssh_config"
          - "{{ item }}"
          - sudo systemctl disable --now docker.socket docker containerd prometheus prometheus-alertmanager
      loop: [store-1, spark-02, spark-03]
      changed_when: true
      timeout: 300
