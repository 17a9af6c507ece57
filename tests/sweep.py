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
