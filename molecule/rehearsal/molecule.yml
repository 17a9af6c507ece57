---
# A twin of any inventory. `mountwright rehearse` runs this; so does `molecule test -s rehearsal`,
# on the inventory that MOUNTWRIGHT_TWIN_OF names.
prerun: false
ansible:
  cfg:
    defaults:
      callback_result_format: yaml
      display_skipped_hosts: false
      forks: 10
      host_key_checking: true
      inject_facts_as_vars: false
scenario:
  test_sequence: [create, converge, idempotence, verify, destroy]
verifier:
  name: testinfra
  options:
    ansible-inventory: ${MOLECULE_EPHEMERAL_DIRECTORY}/inventory
    p: no:cacheprovider
