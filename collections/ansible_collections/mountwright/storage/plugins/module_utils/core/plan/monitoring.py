"""Exporters, and what Prometheus scrapes."""

from __future__ import annotations

from typing import Literal, TypedDict


class ScrapeLabels(TypedDict):
    host: str
    mountwright: Literal["server", "client"]


class ScrapeTarget(TypedDict):
    targets: list[str]
    labels: ScrapeLabels


class Exporter(TypedDict):
    address: str
    port: int
    peers: list[str]


WebhookFormat = Literal["alertmanager", "slack", "discord"]


class Webhook(TypedDict):
    host: str
    """The rest of its address is a secret."""
    format: WebhookFormat


class Mail(TypedDict):
    to: list[str]
    relay: str | None
    """None for the mail server of each address's domain."""
    sender: str | None
    user: str | None
    tls: bool


class Notifications(TypedDict):
    port: int
    mail: Mail | None
    webhooks: list[Webhook]


class Prometheus(TypedDict):
    port: int
    retention_days: int
    alertmanagers: list[str]
    notifications: Notifications | None
    targets: list[ScrapeTarget]


class MonitoringHost(TypedDict):
    exporter: Exporter
    prometheus: Prometheus | None


class Monitoring(TypedDict):
    server: str | None
    targets: list[ScrapeTarget]
