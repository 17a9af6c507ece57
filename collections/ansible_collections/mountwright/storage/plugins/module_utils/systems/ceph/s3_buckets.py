"""The buckets that our user owns, through a gateway. Those of others are never read or changed."""

from __future__ import annotations

from dataclasses import dataclass
from xml.etree import ElementTree

from ...core.plan.ceph_s3 import OWNER
from ...core.run import Run
from ...s3.buckets import NEVER, RULE, Ages, Lifecycle
from .gateway_api import Api


@dataclass
class GatewayBuckets:
    api: Api
    setting = "lab_ceph.s3.buckets"
    rule_tool = "aws s3api put-bucket-lifecycle-configuration"

    def _read(self, name: str, part: str, **query: int) -> ElementTree.Element:
        text = self.api.call("GET", f"/{name}", {part: "", **query}, absent_ok=True)
        return ElementTree.fromstring(text or "<none/>")

    def _write(self, name: str, part: str, tag: str, content: str) -> None:
        self.api.call("PUT", f"/{name}", {part: ""}, f"<{tag}>{content}</{tag}>")

    def names(self) -> list[str]:
        names: list[str] = self.api.ask("bucket", {"uid": OWNER})
        return names

    def make(self, name: str) -> None:
        self.api.call("PUT", f"/{name}", {})

    def holds_objects(self, name: str) -> bool:
        listed = self._read(name, "versions", **{"max-keys": 1})
        return any(listed.find(f"{{*}}{tag}") is not None for tag in ("Version", "DeleteMarker"))

    def is_versioned(self, name: str) -> bool:
        return self._read(name, "versioning").findtext("{*}Status") == "Enabled"

    def set_versioned(self, name: str, is_versioned: bool) -> None:
        status = "Enabled" if is_versioned else "Suspended"
        self._write(name, "versioning", "VersioningConfiguration", f"<Status>{status}</Status>")

    def quota(self, name: str) -> int:
        quota = self.api.ask("bucket", {"bucket": name})["bucket_quota"]
        return max(int(quota["max_size"]), 0) if quota["enabled"] else 0

    def set_quota(self, name: str, quota: int) -> None:
        limits = {"enabled": "true" if quota else "false", "max-size": quota or -1}
        self.api.call("PUT", "/admin/bucket", {"quota": "", "uid": OWNER, "bucket": name, **limits})

    def lifecycle(self, run: Run, name: str) -> Lifecycle:
        rules = self._read(name, "lifecycle").findall("{*}Rule")
        ours = [rule for rule in rules if rule.findtext("{*}ID") == RULE]
        ages = (_ages(rule) for rule in ours if rule.findtext("{*}Status") == "Enabled")
        return Lifecycle(next(ages, NEVER), len(rules) > len(ours))

    def set_expiry(self, name: str, ages: Ages) -> None:
        if ages == NEVER:
            self.api.call("DELETE", f"/{name}", {"lifecycle": ""})
            return
        rule = f"<ID>{RULE}</ID><Filter><Prefix></Prefix></Filter><Status>Enabled</Status>"
        if ages.objects:
            rule += f"<Expiration><Days>{ages.objects}</Days></Expiration>"
        if ages.old_versions:
            days = f"<NoncurrentDays>{ages.old_versions}</NoncurrentDays>"
            rule += f"<NoncurrentVersionExpiration>{days}</NoncurrentVersionExpiration>"
        self._write(name, "lifecycle", "LifecycleConfiguration", f"<Rule>{rule}</Rule>")


def _ages(rule: ElementTree.Element) -> Ages:
    paths = ("{*}Expiration/{*}Days", "{*}NoncurrentVersionExpiration/{*}NoncurrentDays")
    return Ages(*(int(days) if (days := rule.findtext(path)) else None for path in paths))
