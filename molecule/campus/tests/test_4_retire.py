def test_retiring_takes_keys_and_logins_away_and_says_how_to_revoke(twin, log_in, said):
    twin.host("desk-2").check_output("systemctl stop slurmd slurmctld")
    twin.edit(lambda lab: lab["hosts"]["desk-2"].update(lab_state="retired"))
    result = twin.mountwright("retire", "desk-2")
    assert result["exit"] == 0, result["failures"]
    assert "delete_principal host/desk-2.campus.test@CAMPUS.TEST" in said(result, "warnings")
    assert not twin.host("desk-2").file("/etc/krb5.keytab").exists
    assert log_in("desk-2", "alice", "alice-password", "true").returncode == 255
