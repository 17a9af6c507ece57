---
minio_client_authority: ""
