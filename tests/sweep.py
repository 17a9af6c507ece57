"""What the sweep for secrets plants, and the commands that it runs. `leaks.py` does the seeking."""

from leaks import MARK


def planted(generation=1):
    """A value for each secret variable."""

    def secret(what):
        return f"{MARK}-{what}-of-generation-{generation}"

    return {
        "lab_password_hashes": {"alice": f"$6${MARK}{generation}${'x' * 86}"},
        "lab_directory_password": secret("reader"),
        "lab_kerberos_password": secret("issuer"),
        "lab_volume_passphrases": {"pool": secret("pool"), "sealed": secret("sealed")},
        "lab_backup_password": secret("backup"),
        "lab_backup_key": secret("repository"),
        "lab_smtp_password": secret("relay"),
        "lab_minio_root_user": "lab-root",  # a login, which is no secret by itself
        "lab_minio_root_password": secret("root"),
        "lab_minio_secret_keys": {"trainer": secret("minio")},
        "lab_ceph_secret_keys": {"trainer": secret("ceph")},
        "lab_archive_write_key": secret("archive"),
        "ansible_become_password": f"{MARK}-sudo",
    }


MONITORING = {
    "notify": ["prof@lab.example", f"http://127.0.0.1:18080/hook/{MARK}"],
    "smtp": "localhost:12525",
    "smtp_user": "lab",
}

WITHOUT_HOSTS = [
    "check",
    "plan --all",
    "plan --html lab.html",
    "monitoring .",
    "cloud-init spark-01 --output . --user admin --admin-key admin.pub",
    "export slurm",
    "export kubernetes",
    "people import class.csv --yes",
    "people passwords --yes --output .",
]
"""tests/command/test_secret_sweep.py runs these."""

IN_CONTAINERS = ["apply --diff", "verify", "status", "history", "rejoin desk-3 --diff"]
"""molecule/secrets runs these."""

IN_MACHINES = {
    "verify": "verify",
    "usage": "usage",
    "audit /shared/cohort": "audit_search",
    "restore home /shared/home/alice/paper --from=backup --replace --diff": "restore",
    "grow pool --yes --diff": "grow",
    "move-share home --check --diff": "shares_survey",
    "people purge bob --grace-days=0 --without-backup --check --diff": "purge",
    "reboot store --check --diff": "reboot_prepare",
    "uninstall store spark-01 --check --diff": "uninstall",
}
"""molecule/protect runs these, each of which must get as far as that module."""

ELSEWHERE = {
    "bench": "watch/tests/test_1_bench.py",
    "discover": "protect/tests/test_5_secrets.py",
    "notify": "term/tests/test_4_notify.py",
    "replace-disk": "disks/tests/test_volumes.py",
    "retire": "secrets/tests/test_sweep.py",
}
"""Verbs that need some preparation, and the files in molecule/ that sweep them."""

WITHOUT_SECRETS = ["advise", "compare", "init"]
"""They read no inventory and reach no host."""

IN_USE = {
    "secrets/tests/test_sweep.py": [
        *("lab_password_hashes", "lab_archive_write_key"),
        *("lab_minio_root_user", "lab_minio_root_password", "lab_minio_secret_keys"),
    ],
    "protect/tests/test_5_secrets.py": ["lab_volume_passphrases", "lab_backup_password", "lab_backup_key"],
    "samba/tests/test_domain.py": ["lab_directory_password", "lab_kerberos_password"],
    "term/tests/test_4_notify.py": ["lab_smtp_password"],
    "ceph/tests/test_5_secrets.py": ["lab_ceph_secret_keys"],
}
"""The files in molecule/ that seek each secret while a run sends it to a host."""
