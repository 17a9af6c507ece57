---
- name: QoS tools are installed
  mountwright.storage.packages:
    names: "{{ __roce_packages }}"
  when: roce_nics | length > 0
  timeout: 3000

- name: RoCE settings match the switch
  mountwright.storage.roce:
    nics: "{{ query('mountwright.storage.with_files', roce_nics, name='nic', templates=__roce_templates) }}"
    staged: "{{ roce_staged }}"
  timeout: 900
