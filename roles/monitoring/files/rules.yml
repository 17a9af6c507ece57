---
# Each target needs the labels `host` and `mountwright`, as in the targets that Mountwright writes.
groups:
  - name: mountwright
    rules:
      # Only of disks that are in use: the mean of a few requests is noise.
      - record: mountwright:disk_latency:seconds
        expr: |
          (rate(node_disk_read_time_seconds_total[5m]) + rate(node_disk_write_time_seconds_total[5m]))
          / (rate(node_disk_reads_completed_total[5m]) + rate(node_disk_writes_completed_total[5m]) > 1)
          * on (instance, device) group_left (peers) mountwright_disk_info

      # The mean of the others, so that a slow disk does not raise its own bar.
      - record: mountwright:peer_latency:seconds
        expr: |
          (sum by (peers) (mountwright:disk_latency:seconds)
            - on (peers) group_right mountwright:disk_latency:seconds)
          / on (peers) group_left () (count by (peers) (mountwright:disk_latency:seconds) - 1 > 0)

      - alert: DiskSlowerThanPeers
        expr: |
          mountwright:disk_latency:seconds > 2 * mountwright:peer_latency:seconds
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.host }} has more than twice the latency of its peers"
          action: >-
            Read its health with `smartctl -a`, check its cable and slot, and replace it before it fails.

      - alert: DiskFailing
        expr: |
          mountwright_check_ok{check="smart"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Disk {{ $labels.subject }} on {{ $labels.host }} reports that it is failing"
          action: >-
            Run `mountwright status` for its serial number and the cause, and replace it.

      - alert: DiskWearing
        expr: |
          mountwright_check_status{check="smart", status="warning"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Disk {{ $labels.subject }} on {{ $labels.host }} is worn or hot, or has media errors"
          action: >-
            Run `mountwright status` for its serial number and the cause, and have a replacement ready.

      - alert: ArrayDegraded
        expr: |
          node_md_disks{state="active", mountwright!=""} < ignoring (state) node_md_disks_required
          or mountwright_graid_degraded == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Array {{ $labels.device }} on {{ $labels.host }} is degraded"
          action: >-
            Run `mountwright verify`, which names the disk, and replace that as docs/runbook.md says.
            With Graid, `graidctl list physical_drive` names it.

      - alert: VolumeNearlyFull
        expr: |
          (node_filesystem_avail_bytes / node_filesystem_size_bytes < 0.1 or node_filesystem_files_free / node_filesystem_files < 0.1)
          * on (instance, mountpoint) group_left (volume) mountwright_volume_info
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Volume {{ $labels.volume }} on {{ $labels.host }} has under 10% of its space or inodes left"
          action: >-
            Find what grew with `mountwright usage` or `df -i`, and then remove files or add capacity.

      - alert: VolumeFull
        expr: |
          mountwright_check_ok{check="space"} == 0
          or mountwright_check_ok{check=~"minio|archive|ceph|lustre", subject="space"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Writes fail on {{ $labels.host }} for lack of space or inodes: {{ $labels.check }} {{ $labels.subject }}"
          action: >-
            Find what grew with `mountwright usage`, and free space as docs/runbook.md says. A higher quota does not help.

      - alert: QuotaNearlyFull
        expr: |
          mountwright_quota_used_bytes / mountwright_quota_limit_bytes > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over 90% of a quota is used in {{ $labels.share }}{{ with $labels.user }}, by {{ . }}{{ end }}"
          action: >-
            Have files removed, or raise the `quota` in the inventory or the roster and run `mountwright apply`.

      - alert: MountMissing
        expr: |
          mountwright_mount_ok == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.path }} on {{ $labels.host }} is missing, silent or not as planned"
          action: >-
            Run `mountwright verify` for the cause. If many hosts have this alert, start with the server.

      - alert: MountOnWrongTransport
        expr: |
          mountwright_mount_transport_ok == 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.path }} on {{ $labels.host }} uses {{ $labels.found }}, not {{ $labels.planned }}"
          action: >-
            Check `rdma link` at both ends, and run `mountwright apply` while the share is not in use.

      - alert: NfsRetransmissions
        expr: |
          increase(node_nfs_rpc_retransmissions_total{mountwright!=""}[10m]) > 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} has to send NFS requests again"
          action: >-
            Look for errors in `ip -s link` and on the switch port, and run `mountwright verify` to test the MTU.

      - alert: LinkBelowPlan
        expr: |
          node_network_speed_bytes > 0 < mountwright_link_planned_bytes
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.host }} runs below its planned speed"
          action: >-
            Reseat or swap the cable, and check the speed and FEC of the switch port.

      - alert: MinioDrivesOffline
        expr: |
          mountwright_check_ok{check="minio", subject="drives"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "MinIO has drives offline, as seen from {{ $labels.host }}"
          action: >-
            Run `mountwright status`, which names them. Start their server, or replace them as docs/minio.md says.

      - alert: BeegfsTargetsOffline
        expr: |
          mountwright_check_ok{check="beegfs", subject="targets"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "BeeGFS has targets offline, as seen from {{ $labels.host }}"
          action: >-
            Run `mountwright status`, which names them, and check their mounts and services. Their files are out of
            reach.

      - alert: CephFault
        expr: |
          mountwright_check_ok{check=~"ceph|osd", subject!="space"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Ceph has a fault, as seen from {{ $labels.host }}: {{ $labels.subject }}"
          action: >-
            Run `mountwright status` for the cause, and see docs/runbook.md. Stop no further server until it is mended.

      # What can stand for months is left to CheckWarns, so that it hides no new warning.
      - alert: CephWarning
        expr: |
          mountwright_check_status{check="ceph", status="warning",
            subject!~"certificate|release|AUTH_INSECURE_(CLIENT_KEY_TYPE|KEYS_ALLOWED)"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Ceph has a warning, as seen from {{ $labels.host }}: {{ $labels.subject }}"
          action: >-
            Run `mountwright status` for the cause, and see docs/runbook.md. Muting it in Ceph does not end this alert.

      - alert: LustreTargetsOffline
        expr: |
          mountwright_check_ok{check="lustre", subject=~"targets.*"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Lustre has {{ $labels.subject }} offline, as seen from {{ $labels.host }}"
          action: >-
            Run `mountwright status`, which names them, and check their servers and pools. Jobs that use their files
            wait.

      - alert: LustrePoolFails
        expr: |
          mountwright_check_ok{check="lustre", subject=~"pool .*"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.subject }} on {{ $labels.host }} is degraded, damaged or away"
          action: >-
            Run `mountwright status`, which names the disk, and replace that as docs/lustre.md says.

      - alert: LustreTargetNearlyFull
        expr: |
          mountwright_lustre_target_free_bytes / mountwright_lustre_target_size_bytes < 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Lustre's target {{ $labels.target }} on {{ $labels.host }} has under 10% of its space left"
          action: >-
            Find what grew with `mountwright usage`, and then remove files or add a target.

      - alert: CertificateNearExpiry
        expr: |
          mountwright_certificate_days_left < 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.service }} on {{ $labels.host }} has {{ $value }} days left"
          action: >-
            Run `mountwright apply`, which renews those that it made. If it is your own, replace its file first.

      - alert: FilesEdited
        expr: |
          mountwright_check_ok{check="files"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A file that Mountwright wrote on {{ $labels.host }} was edited, deleted or given another mode"
          action: >-
            Run `mountwright status`, which names it. Put what is wanted in the inventory, and run `mountwright apply`.

      - alert: BackupFails
        expr: |
          mountwright_backup_age_seconds{check="backup"} and on (instance, check, subject) mountwright_check_ok == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "The backup of {{ $labels.subject }} on {{ $labels.host }} fails. The last is {{ $value | humanizeDuration }} old"
          action: >-
            Run `mountwright status` for the cause, and see docs/backup.md.

      - alert: RestoreNotProven
        expr: |
          mountwright_backup_age_seconds{check="restore"} and on (instance, check, subject) mountwright_check_ok == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "No restore of {{ $labels.subject }} on {{ $labels.host }} was proven for {{ $value | humanizeDuration }}"
          action: >-
            Run `mountwright status` for the cause. Until it is mended, do not count on that backup.

      # These two take every check that has no alert of its own. `host` sums up others.
      - alert: CheckFails
        expr: |
          mountwright_check_ok{check!~"backup|ceph|files|host|mount|osd|restore|smart|space|speed"} == 0
          unless mountwright_check_ok{check=~"minio|archive|lustre", subject="space"}
          unless mountwright_check_ok{check="minio", subject="drives"}
          unless mountwright_check_ok{check="beegfs", subject="targets"}
          unless mountwright_check_ok{check="lustre", subject=~"targets.*|pool .*"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} fails the check of {{ $labels.check }} {{ $labels.subject }}"
          action: >-
            Run `mountwright status` for the cause and the fix.

      - alert: CheckWarns
        expr: |
          mountwright_check_status{status="warning", check!~"ceph|mount|smart|space"}
          unless mountwright_check_status{check=~"minio|beegfs", subject="certificate"}
          unless mountwright_check_status{check="lustre", subject="space"}
          or mountwright_check_status{check="ceph", status="warning",
            subject=~"release|AUTH_INSECURE_(CLIENT_KEY_TYPE|KEYS_ALLOWED)"}
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.host }} has a warning from the check of {{ $labels.check }} {{ $labels.subject }}"
          action: >-
            Run `mountwright status` for the cause and the fix.

      - alert: ServerSilent
        expr: |
          up{mountwright="server"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Server {{ $labels.host }} does not answer Prometheus"
          action: >-
            Check its power and its storage link, and run `mountwright status`.

      - alert: DesktopSilent
        expr: |
          up{mountwright="client"} == 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.host }} is switched off, or cut off"
          action: >-
            If it is on, check its storage cable and run `mountwright verify`. None of its other alerts can fire.

      - alert: ChecksStale
        expr: |
          up{mountwright!=""} == 1 unless on (instance) time() - mountwright_collected_timestamp_seconds < 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} no longer checks its mounts and services"
          action: >-
            See `journalctl -u mountwright-collect` there, and its clock, and run `mountwright apply`.
