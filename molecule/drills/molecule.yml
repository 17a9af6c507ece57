---
# Breaks a twin of `lab`, or of the inventory that MOUNTWRIGHT_TWIN_OF names. The first drill builds it.
prerun: false
ansible:
  playbooks:
    converge: ../rehearsal/converge.yml
    destroy: ../rehearsal/destroy.yml
scenario:
  test_sequence: [create, verify, destroy]
verifier:
  name: testinfra
  options:
    ansible-inventory: ${MOLECULE_EPHEMERAL_DIRECTORY}/inventory
    exitfirst: true  # each drill starts from the lab that the one before it restored
    p: no:cacheprovider
    tb: short
