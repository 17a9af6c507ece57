---
__monitoring_exporter_extras: [prometheus-node-exporter]
__monitoring_server_extras: [prometheus]
__monitoring_exporter: "{{ monitoring_plan.monitoring.exporter | default(none) }}"
__monitoring_server: "{{ monitoring_plan.monitoring.prometheus | default(none) }}"
__monitoring_notifications: "{{ __monitoring_server.notifications | default(none) }}"
__monitoring_notification_tools: [prometheus-alertmanager]
__monitoring_mail_lookup_tools: [bind9-host]
__monitoring_has_no_relay: "{{ __monitoring_notifications.mail | default(none) is mapping and not __monitoring_notifications.mail.relay }}"
__monitoring_names: >-
  {{ __monitoring_exporter_extras + (__monitoring_server_extras if __monitoring_server else [])
     + (__monitoring_notification_tools if __monitoring_notifications else [])
     + (__monitoring_mail_lookup_tools if __monitoring_has_no_relay else []) }}
