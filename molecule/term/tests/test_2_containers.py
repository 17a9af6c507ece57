"""The lines of docs/containers.md, with real Podman and Docker and a real model.

No registry is in reach, so the image is nearly empty, and borrows the guest's /usr. Like any other, it knows no person.
"""

import csv
import json
import os
import re
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.people.containers import LOCAL_STORAGE

PAGE = (Path(__file__).parents[3] / "docs/containers.md").read_text()
PODMAN, DOCKER, VLLM, LOCAL_CACHES = (text.strip() for text in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL))
LINES = {"podman": PODMAN, "docker": DOCKER, "sudo podman": DOCKER.replace("docker", "sudo podman", 1)}
IMAGE = "localhost/bare"
MODEL, FILES = "Xenova/all-MiniLM-L6-v2", ["config.json", "tokenizer.json", "onnx/model_quantized.onnx"]
DESKTOP, FOLDER, TEAM = "spark-03", "/shared/people/prof", "/shared/people/.team"
MAKE_IMAGE = """
    mkdir -p /tmp/bare/etc /tmp/bare/usr; cd /tmp/bare
    ln -sf usr/bin usr/lib usr/lib64 .; grep ^root: /etc/passwd >etc/passwd; grep ^root: /etc/group >etc/group
    tar --create --file /tmp/bare.tar .
"""


def in_container(line, *command):
    words = f"--network none -v /usr:/usr:ro {IMAGE} {shlex.join(command)}"
    return line.replace("IMAGE COMMAND", words)


@pytest.fixture(scope="module")
def desktop(twin):
    return twin.host(DESKTOP)


@pytest.fixture(scope="module")
def prof(login):
    def run(script):
        done = login("prof", DESKTOP, f"set -e; {script}")
        assert done.succeeded, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture(scope="module")
def set_cells(twin):
    """Edits the row of prof, and applies the roster to the desktop."""
    roster = twin.inventory.parent / json.loads(twin.inventory.read_text())["all"]["vars"]["lab_people"]["roster"]

    def edit(**cells):
        rows = list(csv.DictReader(roster.read_text("utf-8-sig").splitlines(keepends=True)))
        before = next(row for row in rows if row["user"] == "prof")
        with roster.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(before | cells))
            writer.writeheader()
            writer.writerows(row | cells if row is before else row for row in rows)
        result = twin.mountwright("apply", "--tags=people", f"--limit={DESKTOP}")
        assert result["exit"] == 0, result["failures"]
        return before

    return edit


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    """The model, and a runtime for the guest's Python. A later numpy needs more than the emulated processor has."""
    folder = tmp_path_factory.mktemp("downloads")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:"]
    for_guest = ["--python-version=3.13", "numpy<2.3", "onnxruntime==1.32.0", "tokenizers==1.0.1", "huggingface_hub"]
    subprocess.run([*pip, f"--target={folder}/runtime", *for_guest], check=True, timeout=600)
    subprocess.run([*pip, f"--target={folder}/hub", "huggingface_hub"], check=True, timeout=600)
    fetch = [sys.executable, folder / "hub/bin/hf", "download", MODEL, *FILES, f"--local-dir={folder}/model"]
    subprocess.run(fetch, env=os.environ | {"PYTHONPATH": f"{folder}/hub"}, check=True, timeout=600)
    (folder / "runtime/embed.py").write_text(Path(__file__).with_name("embed.py").read_text())
    return folder


@pytest.fixture(scope="module")
def send(twin, downloads):
    def unpack(name, host, owner):
        def if_needed(member):
            return None if re.search(r"/(tests|hf_xet|bin|\.cache)$|libonnxruntime\.so", member.name) else member

        with tarfile.open(archive := downloads / f"{name}.tar", "w") as packed:
            packed.add(downloads / name, name, filter=if_needed)
        with archive.open("rb") as file:
            command = ["ssh", "-F", twin.ssh_config, host, f"sudo -u {owner} tar -x -C /home/{owner}"]
            subprocess.run(command, stdin=file, check=True, timeout=600)

    return unpack


@pytest.fixture(scope="module", autouse=True)
def granted(desktop, store, prof, set_cells):
    before = set_cells(containers="docker podman", groups="vision")
    store.check_output("install -d -m 2770 -g vision /srv/pool/people/.team")
    desktop.check_output("sh -ec %s", MAKE_IMAGE)
    desktop.check_output("sh -c %s", "echo 'prof ALL=NOPASSWD: /usr/bin/podman' >/etc/sudoers.d/prof")
    desktop.check_output("systemctl start docker")
    prof("; ".join(f"{runtime} import /tmp/bare.tar {IMAGE}" for runtime in LINES))
    yield
    desktop.check_output("sh -c %s", "systemctl stop docker.socket docker containerd; rm /etc/sudoers.d/prof")
    desktop.run("loginctl terminate-user prof")
    store.check_output("sh -c %s", "rm -rf /srv/pool/people/.team /srv/pool/people/prof/made-by-*")
    set_cells(containers="", groups=before.get("groups", ""))
    assert "prof" not in desktop.check_output("getent group docker") + desktop.file("/etc/subuid").content_string


@pytest.mark.parametrize("runtime", LINES)
def test_a_container_mounts_shares_at_first_use_and_writes_as_the_person(runtime, desktop, store, prof):
    name = f"made-by-{runtime.replace(' ', '-')}"
    desktop.check_output("systemctl stop shared-people.mount")
    script = f"whoami; touch people/{name} {TEAM}/{name}"
    assert prof(in_container(LINES[runtime], "sh", "-ec", script)) == ("root" if runtime == "podman" else "prof")
    owners = store.check_output(f"stat -c %u:%g /srv/pool/people/prof/{name} /srv/pool/people/.team/{name}")
    assert owners.split() == ["20001:20001", "20001:30002"]


def test_the_usual_line_fails_where_ours_works(desktop, login):
    plain = in_container("docker run --rm -v /shared:/shared IMAGE COMMAND", "ls", FOLDER)
    desktop.check_output("systemctl stop shared-people.mount")
    assert "Too many levels of symbolic links" in login("prof", DESKTOP, plain).stderr
    assert "Permission denied" in login("prof", DESKTOP, f"ls {FOLDER}; {plain}").stderr


def test_a_published_model_is_found_by_name_and_runs_offline(login, prof, send):
    send("model", "spark-02", "labadmin")
    published = login("labadmin", "spark-02", f"labdata publish model --name {MODEL} && rm -r model")
    assert published.succeeded, published.stderr
    send("runtime", DESKTOP, "prof")
    sentences = ["A disk has failed.", "The hard drive is broken.", "We had soup for lunch."]
    command = ["env", "HF_HUB_OFFLINE=1", "python3", "runtime/embed.py", MODEL, *sentences]
    for line in (PODMAN, DOCKER):
        alike, unlike = json.loads(prof(f"link_models; {in_container(line, *command)}"))
        assert alike > 0.5 > 0.2 > unlike
    assert prof("find $HF_HOME -type f -size +100k; rm -r runtime") == ""


def test_a_home_on_a_share_works_with_podmans_images_on_the_desktop(desktop, prof):
    """Lends prof such a home for a moment, with the file that a desktop of such a lab gets."""

    def move_home(path):
        desktop.check_output("sed -i -E %s /etc/passwd", f"/^prof:/s#:/[^:]*:#:{path}:#")

    cache = "/var/cache/mountwright/prof"
    desktop.check_output(f"install -d -m 700 -o prof -g prof {cache}")
    desktop.check_output("sh -c %s", f"printf %s {shlex.quote(LOCAL_STORAGE)} >/etc/containers/storage.conf")
    move_home(FOLDER)
    try:
        prof(f"link_models; podman import /tmp/bare.tar {IMAGE}")
        reading = f"cat $HF_HOME/hub/models--{MODEL.replace('/', '--')}/snapshots/*/config.json; touch {cache}/triton"
        for line in (PODMAN, DOCKER):
            with_caches = line.replace("IMAGE", f"{LOCAL_CACHES} IMAGE")
            assert json.loads(prof(in_container(with_caches, "sh", "-ec", reading)))["model_type"] == "bert"
        assert desktop.file(f"{cache}/containers/overlay-images").is_directory
        assert prof("find ~ -name 'overlay*'") == ""
    finally:
        desktop.run(f"runuser -u prof -- rm -rf {FOLDER}/.cache {FOLDER}/.local {FOLDER}/.config")
        move_home("/home/prof")
        desktop.check_output(f"rm -rf /etc/containers/storage.conf {cache}")


def test_subordinate_ids_work_and_the_vllm_example_is_the_docker_line(prof):
    assert prof("podman unshare cat /proc/self/uid_map").split()[3:] == ["1", str(2**31 + 20001 * 65536), "65536"]
    assert VLLM.startswith(DOCKER.removesuffix("IMAGE COMMAND"))
