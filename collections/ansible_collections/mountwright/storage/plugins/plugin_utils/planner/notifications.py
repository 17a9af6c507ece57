"""Who is told of an alert. A webhook's address is a secret, so the plan and the messages hold only its host."""

import json
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from ...module_utils.core.plan.monitoring import Mail, Notifications, Webhook, WebhookFormat
from ...module_utils.monitoring.alertmanager_config import Secrets
from ..core.model import Monitoring
from ..core.problems import Problems
from ..core.spellings import EMAIL_ADDRESS
from ..secrets.vaulted import secret_text

_PATH = "lab_monitoring.notify"
_FORMATS: dict[str, WebhookFormat] = {"hooks.slack.com": "slack", "discord.com": "discord", "discordapp.com": "discord"}
_WEBHOOK = re.compile(r"https?://(?:[^/\s@]+@)?(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:[/?][!-z|~]*)?", re.IGNORECASE)


def plan_notifications(settings: Monitoring, problems: Problems) -> Notifications | None:
    addresses: list[str] = []
    webhooks: list[Webhook] = []
    for number, entry in enumerate(_entries(settings.notify), 1):
        if _WEBHOOK.fullmatch(entry):
            host = urlsplit(entry).hostname or ""
            webhooks.append({"host": host, "format": settings.webhook_format or _FORMATS.get(host, "alertmanager")})
        elif re.fullmatch(EMAIL_ADDRESS, entry):
            addresses.append(entry)
        else:
            reason = f"entry {number} is neither an e-mail address nor a webhook"
            problems.error(_PATH, reason, "Write it like ada@example.edu, or start it with https://.")
    if not addresses and not webhooks:
        return None
    mail = _mail(settings, addresses, problems) if addresses else None
    return {"port": settings.alertmanager_port, "mail": mail, "webhooks": webhooks}


def _mail(settings: Monitoring, addresses: list[str], problems: Problems) -> Mail:
    if settings.smtp_user and not settings.smtp:
        problems.error("lab_monitoring.smtp", "`smtp_user` needs a relay to log in to", "Add it, as host:port.")
    is_local = (settings.smtp or "").partition(":")[0] in ("localhost", "127.0.0.1")
    return {
        "to": addresses,
        "relay": settings.smtp,
        "sender": settings.smtp_from,
        "user": settings.smtp_user,
        "tls": not is_local if settings.smtp_tls is None else settings.smtp_tls,
    }


def _entries(written: object) -> list[str]:
    """A list, or one text. A URL may hold a comma, so only one with a space after it parts a URL from the next."""
    texts = [str(each).strip() for each in (written if isinstance(written, list | tuple) else [written]) if each]
    found = [word for text in texts for word in re.split(r"[,;]\s+" if "://" in text else r"\s*[,;]\s*", text)]
    return list(dict.fromkeys(word.removeprefix("mailto:") for word in found if word))


def notification_secrets(planned: Notifications, settings: Mapping[str, object], smtp_password: object) -> str:
    """`settings` is `lab_monitoring`, as the inventory has it."""
    logs_in = planned["mail"] and planned["mail"]["user"]
    secrets: Secrets = {
        "webhooks": [entry for entry in _entries(settings.get("notify")) if _WEBHOOK.fullmatch(entry)],
        "smtp_password": secret_text(smtp_password, "lab_smtp_password") if logs_in else "",
    }
    return json.dumps(secrets)
