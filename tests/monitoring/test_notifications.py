"""Who is told: the plan, the decisions on a fake host, and the real Alertmanager on loopback."""

import json
import shutil
import socket
import subprocess
from collections import Counter

import pytest
from typer.testing import CliRunner

import labs
import receivers
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host import systemd
from ansible_collections.mountwright.storage.plugins.module_utils.monitoring import (
    alertmanager_config,
    checks,
    notifications,
    places,
    services,
)
from ansible_collections.mountwright.storage.plugins.module_utils.verify import drift
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.notifications import notification_secrets
from fake_desktop import add_packages
from mountwright.cli import app
from mountwright.locations import cache
from mountwright.twin.shrink import shrink
from rendering import Role

HOOK = "https://hooks.slack.com/services/T0/B0/s3cr3t"


def planned(settings):
    return labs.plan({"lab_monitoring": settings})["hosts"]["store"]["monitoring"]["prometheus"]["notifications"]


def secrets_of(settings):
    return notification_secrets(planned(settings), settings, "relay-password")


@pytest.mark.parametrize(
    "written", ["a@lab.edu, b@lab.edu", " a@lab.edu;b@lab.edu; ", ["mailto:a@lab.edu", "b@lab.edu"]]
)
def test_addresses_alone_put_prometheus_on_the_server(written):
    assert planned({"notify": written})["mail"]["to"] == ["a@lab.edu", "b@lab.edu"]


def test_a_webhook_is_in_no_plan_and_no_twin():
    lab, plan, _ = labs.planned(labs.lab({"lab_monitoring": {"notify": f"{HOOK}, a@lab.edu"}}))
    twin = shrink(lab, plan, True, ["debian-13"])
    assert "s3cr3t" not in json.dumps(plan) + twin.model_dump_json() and "a@lab.edu" not in twin.model_dump_json()
    assert twin.inventory["vars"]["lab_monitoring"]["server"] == "store"
    assert planned({"notify": HOOK})["webhooks"] == [{"host": "hooks.slack.com", "format": "slack"}]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"notify": ["a@lab.edu", HOOK.removeprefix("https://")]}, "Entry 2 is neither"),
        ({"notify": f"{HOOK} x"}, "Entry 1 is neither"),
        ({"notify": "a@lab.edu", "smtp_user": "a"}, "needs a relay"),
        ({"notify": "a@lab.edu", "alertmanager_port": 9090}, "has this port too"),
    ],
)
def test_wrong_settings_are_explained_without_the_webhook(settings, words):
    said = labs.said(labs.planned(labs.lab({"lab_monitoring": settings}))[2].errors)
    assert words in said and "s3cr3t" not in said


def test_the_starter_asks_for_it_and_the_verb_needs_it(tmp_path):
    CliRunner().invoke(app, ["init", str(tmp_path)])
    checked = json.loads(CliRunner().invoke(app, ["check", "-i", str(tmp_path), "--json"]).stdout)
    assert checked["ok"] and [each["path"] for each in checked["warnings"]] == ["lab_monitoring.notify"]
    refused = CliRunner().invoke(app, ["notify", "-i", str(tmp_path)])
    assert refused.exit_code == 2 and "nobody is told of alerts" in refused.output


MAIL = {"notify": "a@lab.edu"}


@pytest.mark.parametrize(
    ("settings", "is_needed"),
    [
        (MAIL, True),
        (MAIL | {"smtp": "relay.lab.edu:25"}, False),
        ({"notify": HOOK}, False),
        ({"server": "store"}, False),
    ],
)
def test_only_mail_without_a_relay_brings_in_the_dns_tools(settings, is_needed):
    hosts = labs.plan({"lab_monitoring": settings})["hosts"]
    names = {name: Role("monitoring", name, plan=hosts[name]).value("{{ __monitoring_names }}") for name in hosts}
    assert ("bind9-host" in names["store"], names["spark-01"]) == (is_needed, ["prometheus-node-exporter"])


UNITS = [places.COLLECTOR, places.EXPORTER, places.PROMETHEUS, places.TIMER, places.ALERTMANAGER]
FILES = dict.fromkeys([*UNITS, "prometheus.yml", "targets.yml", "rules.yml"], "text\n")


@pytest.fixture(scope="module")
def arguments():
    """Made before the filesystem is a fake one."""
    return {kind: (planned(each), secrets_of(each)) for kind, each in {"mail": MAIL, "hook": {"notify": HOOK}}.items()}


def apply(run, told, secrets):
    own = {"exporter": {"port": 19100, "peers": []}, "prometheus": {"notifications": told}}
    services.converge(run, {"plan": {"monitoring": own, "staged": False}}, FILES, secrets, ["host"], lambda: b"program")


@pytest.fixture
def server(arguments, host, monkeypatch):
    def request(unit, address, port, path, body, headers):
        if body:
            host.counts["notification_requests_total"] += 1
            host.counts["notification_requests_failed_total"] += not host.delivers
        return "".join(
            f'alertmanager_{name}{{integration="{kind}",reason="other"}} {count}\n'
            for name, count in host.counts.items()
            for kind in ("email", "slack")
        )

    host.counts, host.delivers = Counter(), True
    add_packages(host)
    host.answer("host", "lab.edu mail is handled by 20 a.lab.edu.\nlab.edu mail is handled by 5 mx.lab.edu.\n")
    host.on_start.append(lambda unit: host.write(places.METRICS) if unit == places.COLLECTOR else None)
    host.on_stop.append(lambda unit: host.counts.clear())
    monkeypatch.setattr(notifications, "request", request)
    monkeypatch.setattr(checks, "of_services", lambda _: [])
    monkeypatch.setattr(socket, "getfqdn", lambda: "store.lab.edu")
    return host


def test_a_test_message_is_sent_once_for_each_change_of_settings(arguments, server):
    assert server.converge(apply, *arguments["mail"])[-1] == "send a test message to a@lab.edu"
    assert '"smarthost": "mx.lab.edu:25"' in places.ALERTMANAGER_CONFIG.read_text()
    run = Run()
    apply(run, *arguments["hook"])
    assert run.changes[-1] == "send a test message to a webhook at hooks.slack.com" and "s3cr3t" not in str(run)
    assert places.ALERTMANAGER_CONFIG.stat().st_mode & 0o077 == 0
    assert notifications.check(arguments["hook"][0])[0] == drift.check()[0] == "ok"


def test_a_message_that_is_refused_fails_every_run_until_one_gets_through(arguments, server):
    server.delivers = False
    server.answer("journalctl", f'err="Post \\"{HOOK}\\": refused"')
    for _ in range(2):
        with pytest.raises(Fault, match=r"(?s)did not get through.*https://hooks\.slack\.com/\.\.\.\": refused"):
            apply(Run(), *arguments["hook"])
    assert notifications.check(arguments["hook"][0])[0] == "fault"
    server.delivers = True
    assert server.converge(apply, *arguments["hook"]) == ["send a test message to a webhook at hooks.slack.com"]


def test_a_later_failure_is_a_warning_until_the_next_test(arguments, server):
    apply(Run(), *arguments["mail"])
    server.counts["notifications_failed_total"] = 1
    assert notifications.check(arguments["mail"][0])[0] == "warning"
    notifications.notify(run := Run(), arguments["mail"][0])
    assert [each["status"] for each in run.result["checks"]] == ["ok"]


def test_a_domain_without_a_mail_server_is_named(arguments, server):
    server.answer("host", "lab.edu has no MX record")
    with pytest.raises(Fault, match=r"no mail server for lab\.edu.*set lab_monitoring\.smtp"):
        apply(Run(), *arguments["mail"])


def test_removing_the_setting_removes_the_service_and_its_secrets(arguments, server):
    apply(Run(), *arguments["hook"])
    server.converge(apply, None, "")
    assert places.ALERTMANAGER not in server.active and not list(places.CONFIGS.glob("alertmanager*"))


@pytest.fixture(scope="module")
def program():
    """Unpacked from the distribution's package, since installing that would start a server."""
    if found := shutil.which("prometheus-alertmanager"):
        return [found]
    unpacked = cache() / "downloads/alertmanager"
    if not (unpacked / "usr").exists():
        unpacked.mkdir(parents=True, exist_ok=True)
        fetch = "apt-get download prometheus-alertmanager && dpkg-deb --extract prom*.deb ."
        subprocess.run(["sh", "-c", fetch], cwd=unpacked, check=True, timeout=600)
    # Debian's build reads its templates from /usr/share.
    private = f'mount -t tmpfs none /usr/share && cp -r {unpacked}/usr/share/prometheus /usr/share && exec "$0" "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", private, unpacked / "usr/bin/prometheus-alertmanager"]


@pytest.fixture
def real(program, tmp_path, monkeypatch):
    """Sends a test message with these settings, and returns what arrived."""
    received, running = [], []
    mail, web = receivers.serve(received.append)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    for name in ("ALERTMANAGER_CONFIG", "ALERTMANAGER_PASSWORD", "PROVEN"):
        monkeypatch.setattr(notifications, name, tmp_path / name)
    (tmp_path / "ALERTMANAGER_PASSWORD").write_text("password")
    (tmp_path / "web").write_text(alertmanager_config.web_configuration("password"))
    options = [
        "--config.file=ALERTMANAGER_CONFIG",
        "--web.config.file=web",
        "--storage.path=.",
        "--cluster.listen-address=",
    ]

    def start(*_, **__):
        with (tmp_path / "log").open("w") as log:
            words = [*program, *options, f"--web.listen-address=127.0.0.1:{port}"]
            running.append(subprocess.Popen(words, cwd=tmp_path, stderr=log))

    monkeypatch.setattr(systemd, "start", start)
    monkeypatch.setattr(systemd, "active", set)
    monkeypatch.setattr(systemd, "is_enabled", bool)
    monkeypatch.setattr(systemd, "last_words", lambda *_: (tmp_path / "log").read_text())

    def send(*notify, **more):
        entries = [each.format(f"http://127.0.0.1:{web.server_address[1]}") for each in notify]
        settings = {"notify": entries, "smtp": f"127.0.0.1:{mail.server_address[1]}", "alertmanager_port": port, **more}
        text = alertmanager_config.configuration(planned(settings), json.loads(secrets_of(settings)))
        (tmp_path / "ALERTMANAGER_CONFIG").write_text(text)
        notifications.notify(Run(), planned(settings))
        (tmp_path / "ALERTMANAGER_PASSWORD").write_text("guessed")
        with pytest.raises(Fault, match="Unauthorized"):
            notifications.check(planned(settings))
        return received

    yield send
    for each in running:
        each.kill()
        each.wait()
    for each in (mail, web):
        each.shutdown()
        each.server_close()


@pytest.mark.package
@pytest.mark.parametrize("form", ["alertmanager", "slack", "discord"])
def test_the_real_alertmanager_delivers_to_each(real, form):
    received = real("a@lab.example", "b@lab.example", "{}/hook", webhook_format=form)
    assert len(received) == 3
    assert all("This is a test message" in text.replace("=\r\n", "") for text in received)


@pytest.mark.package
@pytest.mark.parametrize(("refused", "words"), [("nobody@lab.example", "no such user"), ("{}/revoked/s3cr3t", "403")])
def test_one_that_refuses_fails_the_test_though_another_accepts(real, monkeypatch, refused, words):
    monkeypatch.setattr(notifications, "_DELIVERY_SECONDS", 8)
    with pytest.raises(Fault, match=f"(?s)did not get through.*{words}") as failure:
        real("a@lab.example", "{}/hook", refused)
    assert "s3cr3t" not in str(failure.value)
