import pytest


@pytest.mark.parametrize("role", ["kerberos", "directory"])
def test_a_role_works_alone(build_alone, role):
    build_alone(role)
