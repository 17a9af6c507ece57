"""Alertmanager's configuration. It holds the webhooks, which are secrets, so it is made here and in no template."""

from __future__ import annotations

import ctypes
import hashlib
import json
import re
import socket
from typing import TypedDict

from ..core.commands import execute, installed
from ..core.faults import Fault
from ..core.plan.monitoring import Mail, Notifications

LOGIN = "mountwright"
TEST_ALERT = "TestMessage"
_CHAT_TITLE = "Storage: {{ .GroupLabels.alertname }} ({{ .Status }})"
_CHAT_TEXT = "{{ range .Alerts }}{{ .Annotations.summary }}\n{{ end }}{{ .CommonAnnotations.action }}"

_Channels = dict[str, list[dict[str, object]]]
"""The settings of each, by the name of Alertmanager's integration."""


class Secrets(TypedDict):
    webhooks: list[str]
    """In the order of the plan's."""
    smtp_password: str


def _channels(planned: Notifications, secrets: Secrets) -> _Channels:
    if len(planned["webhooks"]) != len(secrets["webhooks"]):
        raise Fault("The plan's webhooks lack their URLs. Give the role `monitoring_settings`, as its example does.")
    found: _Channels = {}
    if mail := planned["mail"]:
        found["email"] = [_email(mail, address, secrets["smtp_password"]) for address in mail["to"]]
    for webhook, url in zip(planned["webhooks"], secrets["webhooks"]):
        chat = {"title": _CHAT_TITLE}
        if webhook["format"] == "slack":
            found.setdefault("slack", []).append({"api_url": url, "text": _CHAT_TEXT, **chat})
        elif webhook["format"] == "discord":
            found.setdefault("discord", []).append({"webhook_url": url, "message": _CHAT_TEXT, **chat})
        else:
            found.setdefault("webhook", []).append({"url": url})
    return found


def _email(mail: Mail, address: str, password: str) -> dict[str, object]:
    name = socket.getfqdn()
    return {
        "to": address,
        # Mail servers refuse a sender without a domain.
        "from": mail["sender"] or (f"mountwright@{name}" if "." in name else address),
        "hello": name,
        "smarthost": mail["relay"] or _mail_server_of(address.rpartition("@")[2]),
        "require_tls": mail["tls"],
        **({"auth_username": mail["user"], "auth_password": password} if mail["user"] else {}),
    }


def _mail_server_of(domain: str) -> str:
    if not installed("host"):
        return ""  # in check mode, before its package is there
    answer = execute("host", "-t", "MX", f"{domain}.", check=False)
    if servers := re.findall(r"mail is handled by (\d+) (\S+)\.$", answer.text, re.MULTILINE):
        return f"{min((int(rank), name) for rank, name in servers)[1]}:25"
    raise Fault(
        f"DNS names no mail server for {domain}: {answer.complaint}. "
        "Check the address, or set lab_monitoring.smtp to your mail relay."
    )


def configuration(planned: Notifications, secrets: Secrets) -> str:
    by_integration = _channels(planned, secrets)

    def receiver(name: str, send_resolved: bool) -> dict[str, object]:
        settings = {
            f"{kind}_configs": [{**channel, "send_resolved": send_resolved} for channel in of_kind]
            for kind, of_kind in by_integration.items()
        }
        return {"name": name, **settings}

    routes = [
        {"matchers": [f'alertname="{TEST_ALERT}"'], "receiver": "test", "group_by": ["..."], "group_wait": "0s"},
        # Such as a desktop that is switched off for the night.
        {"matchers": ['severity="info"'], "receiver": "nobody"},
    ]
    route = {"receiver": "lab", "group_by": ["alertname"], "repeat_interval": "24h", "routes": routes}
    receivers = [receiver("lab", True), receiver("test", False), {"name": "nobody"}]
    return json.dumps({"route": route, "receivers": receivers}, indent=2, ensure_ascii=False) + "\n"


def web_configuration(password: str) -> str:
    """Without a login, anyone with an account on the host could silence alerts, or read a webhook's address."""
    crypt = ctypes.CDLL("libcrypt.so.1").crypt
    crypt.restype = ctypes.c_char_p
    # The password is random, so the cheapest bcrypt will do. Its salt follows from it, so that the file is stable.
    salt = f"$2b$04${hashlib.sha256(password.encode()).hexdigest()[:21]}."
    return json.dumps({"basic_auth_users": {LOGIN: crypt(password.encode(), salt.encode()).decode()}}) + "\n"
