---
# Builds a lab with the playbooks in examples/, one role at a time.
prerun: false
ansible:
  playbooks:
    converge: ../rehearsal/converge.yml
    destroy: ../rehearsal/destroy.yml
scenario:
  test_sequence: [destroy, create, verify, destroy]
verifier:
  name: testinfra
  options:
    ansible-inventory: ${MOLECULE_EPHEMERAL_DIRECTORY}/inventory
    exitfirst: true  # each test starts from the lab that the one before it left
