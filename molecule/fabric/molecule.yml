---
# Both kinds of SONiC, new and used. The switches are stand-ins, and no host is started.
prerun: false
ansible:
  cfg:
    defaults: {callback_result_format: yaml, display_skipped_hosts: false, inject_facts_as_vars: false}
  executor:
    args:
      ansible_playbook: ["--limit=localhost,switches"]
  playbooks:
    converge: ../rehearsal/converge.yml
    destroy: ../rehearsal/destroy.yml
scenario:
  test_sequence: [destroy, create, verify fresh, converge, idempotence, verify, destroy]
verifier:
  name: testinfra
  options:
    ansible-inventory: ${MOLECULE_EPHEMERAL_DIRECTORY}/inventory
    exitfirst: true  # each test starts from the switches that the one before it left
