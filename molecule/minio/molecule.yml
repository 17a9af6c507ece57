---
# The real MinIO server on four containers, with two more waiting to become a second pool.
prerun: false
ansible:
  cfg:
    # Fewer forks than servers, so that a start which waited for its peers would never end.
    defaults: {callback_result_format: yaml, display_skipped_hosts: false, forks: 3, inject_facts_as_vars: false}
  playbooks:
    converge: ../rehearsal/converge.yml
    destroy: ../rehearsal/destroy.yml
scenario:
  test_sequence: [destroy, create, verify fresh, converge, idempotence, verify, destroy]
verifier:
  name: testinfra
  options:
    ansible-inventory: ${MOLECULE_EPHEMERAL_DIRECTORY}/inventory
    exitfirst: true  # each test starts from the lab that the one before it restored
