---
# The Active Directory path, against Samba's domain controller in a container. Nothing is mounted.
prerun: false
ansible:
  cfg:
    defaults: {callback_result_format: yaml, display_skipped_hosts: false, inject_facts_as_vars: false}
  playbooks:
    prepare: prepare.yml
    converge: ../rehearsal/converge.yml
    destroy: ../rehearsal/destroy.yml
scenario:
  test_sequence: [destroy, create, prepare, verify fresh, converge, idempotence, verify, destroy]
verifier:
  name: testinfra
  options:
    ansible-inventory: ${MOLECULE_EPHEMERAL_DIRECTORY}/inventory
    exitfirst: true  # each test starts from the lab that the one before it restored
