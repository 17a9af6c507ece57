---
argument_specs:
  main:
    short_description: Make the object store ready for boto3, s3fs and rclone
    options:
      minio_client_store:
        description: The C(endpoint), and the C(addresses) to list for its name in C(/etc/hosts). Empty removes all.
        type: dict
        required: true
      minio_client_authority:
        description: A CA to trust, in PEM.
        type: str
        default: ""
