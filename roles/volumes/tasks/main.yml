---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ volumes_staged }}"
  when: preflight_machine is undefined

- name: Disk tools are installed
  mountwright.storage.packages:
    names: "{{ __volumes_names if volumes_by_name.values() | rejectattr('existing') | list else [] }}"
    masked: [smartmontools]  # its smartd would keep disks from their standby
    start_services: "{{ not volumes_staged }}"
  when: volumes_by_name | length > 0
  timeout: 3000

- name: Volumes exist and are mounted
  when: not volumes_staged
  block:
    - name: Arrays and filesystems exist
      mountwright.storage.volumes:
        volumes: "{{ volumes_by_name }}"
        erase: "{{ query('mountwright.storage.consent', 'lab_erase') }}"
        force_start: "{{ query('mountwright.storage.consent', 'lab_force_start') }}"
        passphrases: "{{ __volumes_passphrases }}"
      vars:
        ansible_pipelining: true  # so that no secret is in a temporary file
      register: __volumes_found
      timeout: 7200

    - name: Volumes are mounted and tuned
      mountwright.storage.volume_mounts:
        volumes: >-
          {{ query('mountwright.storage.with_files', __volumes_found.volumes,
                   name='volume', templates={'unit': 'volume.mount.j2'}) }}
        rules: "{{ lookup('ansible.builtin.template', 'md.rules.j2') }}"
        on_mount:
          unit: "{{ lookup('ansible.builtin.file', 'serve@.service', rstrip=false) }}"
          script: "{{ lookup('ansible.builtin.file', 'serve-volume.sh', rstrip=false) }}"
      timeout: 3600

    # After the mounts, so that a binding that fails keeps nobody from a volume that is in use.
    - name: Encrypted volumes have their keys, and unlock at boot
      mountwright.storage.encryption:
        volumes: "{{ __volumes_found.volumes }}"
        passphrases: "{{ __volumes_passphrases }}"
        thumbprints: "{{ volumes_thumbprints }}"
        unit: "{{ lookup('ansible.builtin.file', 'unlock.service', rstrip=false) }}"
      vars:
        ansible_pipelining: true  # so that no secret is in a temporary file
      register: __volumes_keys
      when: __volumes_encryptions | length > 0 or preflight_machine.has_encryption
      timeout: 7200

    - name: The controller has their headers too
      mountwright.storage.luks_headers:
        copies: "{{ __volumes_keys.survey }}"
        folder: "{{ lookup('mountwright.storage.lab_folder') }}"
      when: __volumes_encryptions | length > 0
      timeout: 3600
