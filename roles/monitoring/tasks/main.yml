---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ monitoring_plan.staged }}"
  when: preflight_machine is undefined

- name: The host is watched as planned
  mountwright.storage.monitoring:
    planned: >-
      {{ monitoring_clusters | mountwright.storage.clusters_for_hosts(minio=monitoring_minio, beegfs=monitoring_beegfs)
         | combine({'plan': monitoring_plan}) }}
    secrets: >-
      {{ __monitoring_notifications | mountwright.storage.notification_secrets(monitoring_settings, monitoring_smtp_password)
         if __monitoring_notifications else '' }}
    names: "{{ __monitoring_names }}"
    files:
      mountwright-collect.service: "{{ lookup('ansible.builtin.file', 'collect.service', rstrip=false) }}"
      mountwright-collect.timer: "{{ lookup('ansible.builtin.file', 'collect.timer', rstrip=false) }}"
      mountwright-exporter.service: "{{ lookup('mountwright.storage.template', 'exporter.service.j2') if __monitoring_exporter else '' }}"
      mountwright-prometheus.service: "{{ lookup('mountwright.storage.template', 'prometheus.service.j2') if __monitoring_server else '' }}"
      mountwright-alertmanager.service: "{{ lookup('mountwright.storage.template', 'alertmanager.service.j2') if __monitoring_notifications else '' }}"
      prometheus.yml: "{{ lookup('mountwright.storage.template', 'prometheus.yml.j2') if __monitoring_server else '' }}"
      targets.yml: "{{ __monitoring_server.targets | to_nice_json if __monitoring_server else '' }}"
      rules.yml: "{{ lookup('ansible.builtin.file', 'rules.yml', rstrip=false) if __monitoring_server else '' }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  timeout: 3600
