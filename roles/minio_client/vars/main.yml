---
__minio_client_packages: [ca-certificates]
