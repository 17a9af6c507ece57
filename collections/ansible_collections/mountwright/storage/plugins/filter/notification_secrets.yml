---
DOCUMENTATION:
  name: notification_secrets
  short_description: Internal. The webhooks and the mail relay's password, as one JSON text
  description: For this collection's own roles.
