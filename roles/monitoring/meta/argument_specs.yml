---
argument_specs:
  main:
    short_description: Run or remove a host's exporter, and Prometheus and Alertmanager on their host
    options:
      monitoring_plan:
        description: The host's part of the plan. Where its C(monitoring) is null, the services are removed.
        type: dict
        required: true
      monitoring_clusters:
        description: The storage systems' parts of the plan, by name. An entry here takes the place of the next two arguments.
        type: dict
        default: {}
      monitoring_minio:
        description: The object store's part of the plan.
        type: dict
        default: {}
      monitoring_beegfs:
        description: BeeGFS's part of the plan.
        type: dict
        default: {}
      monitoring_settings:
        description: The inventory's C(lab_monitoring). A webhook's URL is a secret, so the plan lacks it.
        type: dict
        default: {}
        no_log: true
      monitoring_smtp_password:
        description: The password of C(smtp_user).
        type: raw
        default: ""
        no_log: true
