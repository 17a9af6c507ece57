"""S3 from the gateways, with stock tools and nothing but the clients' settings."""

import json

import pytest


@pytest.fixture(scope="module")
def as_s3_user(twin):
    """Runs a script in the login shell of an ordinary user, who has set nothing but their keys."""
    secrets = json.loads(twin.inventory.read_text())["all"]["vars"]["lab_ceph_secret_keys"]

    def run(host, user, script):
        keys = f"export AWS_ACCESS_KEY_ID={user} AWS_SECRET_ACCESS_KEY={secrets[user]}"
        return twin.host(host).run("runuser -u labadmin -- timeout 600 bash -lec %s", f"{keys}; cd /tmp; {script}")

    return run


@pytest.fixture(scope="module")
def boto(as_s3_user):
    """The code's `refusal(call, ...)` gives the code of the error."""
    prelude = """
import boto3, botocore, hashlib, os
s3 = boto3.client("s3")
def refusal(call, **arguments):
    try:
        call(**arguments)
    except botocore.exceptions.ClientError as error:
        return error.response["Error"]["Code"]
"""

    def run(host, user, code):
        done = as_s3_user(host, user, f"python3 - <<'END'{prelude}{code}\nEND")
        assert done.succeeded, done.stderr
        return done.stdout.split()

    return run


def test_an_object_is_written_on_one_desktop_and_read_on_the_other(boto):
    write = """
body = os.urandom(5_000_000)
version = s3.put_object(Bucket="datasets", Key="sample", Body=body)["VersionId"]
print(s3.meta.endpoint_url, hashlib.sha256(body).hexdigest())
print(refusal(s3.delete_object, Bucket="datasets", Key="sample", VersionId=version))"""
    endpoint, written, purge = boto("spark-02", "curator", write)
    assert (endpoint, purge) == ("https://s3.lab.internal:9000", "AccessDenied")
    read = """print(hashlib.sha256(s3.get_object(Bucket="datasets", Key="sample")["Body"].read()).hexdigest())"""
    assert boto("spark-03", "trainer", read) == [written]


def test_a_reader_neither_writes_nor_sees_the_other_bucket(boto):
    attempts = """
print(refusal(s3.put_object, Bucket="datasets", Key="x", Body=b"x"))
print(refusal(s3.delete_object, Bucket="datasets", Key="sample"))
print(refusal(s3.list_objects_v2, Bucket="private"))
print(refusal(s3.create_bucket, Bucket="my-own"))"""
    assert boto("spark-03", "trainer", attempts) == ["AccessDenied"] * 4


def test_rclone_has_the_remote_that_labdata_uses(as_s3_user):
    done = as_s3_user(
        "spark-02", "curator", "echo hello | rclone rcat lake:datasets/note; rclone cat lake:datasets/note"
    )
    assert done.stdout == "hello\n", done.stderr


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_gateway_listens_on_its_storage_address_alone(twin, number):
    listening = twin.host(f"ceph-{number}").check_output("ss --no-header --listening --tcp --numeric sport = :9000")
    assert [line.split()[3] for line in listening.splitlines()] == [f"192.0.2.{number}:9000"]
