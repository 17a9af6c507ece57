---
DOCUMENTATION:
  name: s3_secret_keys
  short_description: Internal. The secret keys of the users of the lab's object store
  description: For this collection's own roles.
