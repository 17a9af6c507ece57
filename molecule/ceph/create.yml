---
- name: Get Ceph
  hosts: localhost
  gather_facts: false
  tasks:
    - name: The image for tests is built (the first use takes a few minutes)
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", "{{ playbook_dir }}/../ceph_image.py"]
      register: built
      changed_when: false
      timeout: 3600

    - name: The lab finds it
      ansible.builtin.file:
        path: "{{ playbook_dir }}/ceph-image.tar"
        src: "{{ built.stdout }}"
        state: link

- name: Create the twin
  ansible.builtin.import_playbook: ../rehearsal/create.yml
  vars:
    twin_of: lab  # each scenario's own
    twin_machines: true
    twin_spares: true
    # Also the backup's, so that all guests share one image.
    twin_installed: [python3-boto3, rclone, restic, restic-rest-server, ca-certificates, openssh-client, rsync]
