HOSTS = ("store-1", "store-2", "spark-03", "spark-04")


def test_check_mode_works_before_any_package_is_there(twin, fingerprint):
    for name in HOSTS:
        assert not any(twin.host(name).package(each).is_installed for each in ("netplan.io", "nfs-common", "mdadm"))
    before = [fingerprint(name) for name in HOSTS]
    result = twin.mountwright("apply", "--check")
    assert result["exit"] == 0, result["failures"]
    assert {each["host"] for each in result["changes"] if each["change"].startswith("install")} == set(HOSTS)
    assert [fingerprint(name) for name in HOSTS] == before


def test_another_system_is_refused_before_any_change(twin, said):
    host = twin.host("spark-03")
    host.check_output("sed -i.original 's/^ID=.*/ID=fedora/' /usr/lib/os-release")
    result = twin.mountwright("apply", "--limit=spark-03")
    host.check_output("mv /usr/lib/os-release.original /usr/lib/os-release")
    assert (result["exit"], result["changes"]) == (1, [])
    assert "Mountwright supports Ubuntu 24.04" in said(result)
