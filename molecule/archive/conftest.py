import json

import pytest


@pytest.fixture(scope="session")
def login(twin):
    """Runs a script in a person's login shell, who has set nothing but their S3 keys."""
    key = json.loads(twin.inventory.read_text())["all"]["vars"]["lab_minio_secret_keys"]["trainer"]

    def run(script, user="alice", host="desk-3", succeeds=True):
        script = f"export AWS_ACCESS_KEY_ID=trainer AWS_SECRET_ACCESS_KEY={key}; cd; {script}"
        done = twin.host(host).run("runuser -u %s -- timeout 600 bash -lec %s", user, script)
        assert done.succeeded == succeeds, done.stdout + done.stderr
        return (done.stdout if succeeds else done.stderr).strip()

    return run
