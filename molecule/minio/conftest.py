import json
import subprocess
import sys
from pathlib import Path

import pytest

SERVERS = ["lake-1", "lake-2", "lake-3", "lake-4"]


@pytest.fixture(scope="session")
def settings(twin):
    return lambda: json.loads(twin.inventory.read_text())["all"]["vars"]


@pytest.fixture(scope="session")
def as_s3_user(twin, settings):
    """Runs a script in a login shell of an ordinary user of the client, who has set nothing but their keys."""
    client = twin.host("spark-21")
    client.check_output("apt-get install --yes --no-install-recommends python3-boto3 rclone")

    def run(user, script):
        keys = f"export AWS_ACCESS_KEY_ID={user} AWS_SECRET_ACCESS_KEY={settings()['lab_minio_secret_keys'][user]}"
        return client.run("runuser -u labadmin -- timeout 200 bash -lec %s", f"{keys}; cd /tmp; {script}")

    return run


@pytest.fixture(scope="session")
def boto(as_s3_user):
    prelude = "import boto3, hashlib, os; s3 = boto3.client('s3')"
    return lambda user, code: as_s3_user(user, f"python3 - <<'END'\n{prelude}\n{code}\nEND")


@pytest.fixture(scope="session")
def objects(boto):
    """Each object is named by its checksum. `write` adds some; `read` counts those that come back right."""

    class Objects:
        written = 0

        def write(self, count):
            done = boto(
                "curator",
                f"for body in (os.urandom(9 + 150_000 * n) for n in range({count})):\n"
                "    s3.put_object(Bucket='datasets', Key='sums/' + hashlib.sha256(body).hexdigest(), Body=body)",
            )
            assert done.succeeded, done.stderr
            self.written += count

        def read(self):
            done = boto(
                "reader",
                "keys = [each['Key'] for each in s3.list_objects_v2(Bucket='datasets', Prefix='sums/')['Contents']]\n"
                "bodies = {key: s3.get_object(Bucket='datasets', Key=key)['Body'].read() for key in keys}\n"
                "print(sum(key[5:] == hashlib.sha256(body).hexdigest() for key, body in bodies.items()))",
            )
            assert done.succeeded, done.stderr
            return int(done.stdout)

    return Objects()


@pytest.fixture(scope="session")
def mc(twin, settings):
    """MinIO's own client on the client host, as root of the store. It tells the live state apart from our code."""
    script = Path(__file__).parent.parent / "minio_builds.py"
    (build,) = json.loads(subprocess.check_output([sys.executable, script], timeout=1000)).values()
    twin.put(Path(build["file"]).with_name("mc"), "spark-21", "/usr/local/bin/mc")

    def run(arguments):
        alias = f"MC_HOST_lake=https://lab-root:{settings()['lab_minio_root_password']}@s3.lab.internal:9000"
        return twin.host("spark-21").check_output(f"env {alias} timeout 120 mc --json {arguments}")

    return run


@pytest.fixture(scope="session")
def starts(twin):
    """Changes whenever one of the servers starts anew."""
    ask = "systemctl show minio --property=InvocationID --property=ActiveState"
    return lambda names=SERVERS: [twin.host(name).check_output(ask) for name in names]
