---
monitoring_minio: {}
monitoring_beegfs: {}
