"""MinIO's buckets, through its SDK."""

import json
from dataclasses import dataclass

from minio.commonconfig import ENABLED, Filter
from minio.lifecycleconfig import Expiration, LifecycleConfig, NoncurrentVersionExpiration, Rule
from minio.versioningconfig import SUSPENDED, VersioningConfig

from minio import Minio, MinioAdmin

from ....module_utils.core.run import Run
from ....module_utils.s3.buckets import NEVER, RULE, Ages, Lifecycle


@dataclass
class MinioBuckets:
    s3: Minio
    admin: MinioAdmin
    setting = "lab_minio.buckets"
    rule_tool = "mcli ilm rule"

    def names(self) -> list[str]:
        return [bucket.name for bucket in self.s3.list_buckets()]

    def make(self, name: str) -> None:
        self.s3.make_bucket(name)

    def holds_objects(self, name: str) -> bool:
        return self.s3.bucket_exists(name) and any(self.s3.list_objects(name, recursive=True, include_version=True))

    def is_versioned(self, name: str) -> bool:
        return self.s3.get_bucket_versioning(name).status == ENABLED

    def set_versioned(self, name: str, is_versioned: bool) -> None:
        self.s3.set_bucket_versioning(name, VersioningConfig(ENABLED if is_versioned else SUSPENDED))

    def quota(self, name: str) -> int:
        stored = json.loads(self.admin.bucket_quota_get(name))
        return int(stored.get("size") or stored.get("quota") or 0)

    def set_quota(self, name: str, quota: int) -> None:
        self.admin.bucket_quota_set(name, quota)

    def lifecycle(self, run: Run, name: str) -> Lifecycle:
        try:
            rules = config.rules if (config := self.s3.get_bucket_lifecycle(name)) else []
        except ValueError:  # the server takes rules that the SDK does not
            run.warn(f"Bucket {name} has lifecycle rules that cannot be read here. They are left as they are.")
            return Lifecycle(has_other_rules=True)
        ours = (_ages(rule) for rule in rules if rule.rule_id == RULE and rule.status == ENABLED)
        return Lifecycle(next(ours, NEVER), any(rule.rule_id != RULE for rule in rules))

    def set_expiry(self, name: str, ages: Ages) -> None:
        if ages == NEVER:
            self.s3.delete_bucket_lifecycle(name)
            return
        old = NoncurrentVersionExpiration(noncurrent_days=ages.old_versions) if ages.old_versions else None
        rule = Rule(
            ENABLED,
            rule_id=RULE,
            rule_filter=Filter(prefix=""),
            expiration=Expiration(days=ages.objects) if ages.objects else None,
            noncurrent_version_expiration=old,
        )
        self.s3.set_bucket_lifecycle(name, LifecycleConfig([rule]))


def _ages(rule: Rule) -> Ages:
    old = rule.noncurrent_version_expiration
    return Ages(rule.expiration.days if rule.expiration else None, old.noncurrent_days if old else None)
