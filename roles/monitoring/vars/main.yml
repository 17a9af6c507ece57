---
__monitoring_exporter_extras: [prometheus-node-exporter]
__monitoring_server_extras: [prometheus]
__monitoring_exporter: "{{ monitoring_plan.monitoring.exporter | default(none) }}"
__monitoring_server: "{{ monitoring_plan.monitoring.prometheus | default(none) }}"
__monitoring_notifications: "{{ __monitoring_server.notifications | default(none) }}"
__monitoring_notification_tools: [prometheus-alertmanager, bind9-host]
