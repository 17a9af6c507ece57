"""`lab_kerberos`."""

from typing import Annotated

from pydantic import BeforeValidator

from ...module_utils.core.plan.kerberos import RealmType
from ..core import spellings as read
from ..core.model import Entry, Text
from ..directory.settings import HOST, list_of

_host = read.matching(rf"{HOST}(:\d{{1,5}})?", "this is not a host", "Write it like kdc.campus.edu, with no scheme.")
_realm = read.matching(r"[A-Za-z0-9][\w.-]{0,252}", "this is not a realm", "Write it like CAMPUS.EDU.")
_principal = read.matching(r"\w[\w./@-]{0,252}", "this is not a principal", "Write it like lab/admin.")


class Kerberos(Entry):
    realm: Annotated[str, BeforeValidator(_realm)]
    """As the KDC spells it, usually in capitals."""
    kdcs: Annotated[tuple[str, ...], list_of(_host)]
    """Hosts, in the order to try. With Active Directory, domain controllers by name."""
    domain: Annotated[str, BeforeValidator(read.dns_name)] | None = None
    """Completes hosts' names in their principals, and is NFS's ID domain. By default the realm in lower case."""
    keytabs: Text | None = None
    """A folder with `HOST.keytab` for each host, in a vault or not. Keep it hidden from Ansible, as in `.keytabs`."""
    admin: Annotated[str, BeforeValidator(_principal)] | None = None
    """Instead of `keytabs`: the principal that issues keytabs. Its password is `lab_kerberos_password`."""
    admin_server: Annotated[str, BeforeValidator(_host)] | None = None
    """The server at which `admin` issues keytabs. By default the first KDC."""
    type: Annotated[RealmType, BeforeValidator(read.one_of("mit", "ad"))] | None = None
    """`mit` or `ad`. By default `ad` if the directory is."""
    time_servers: Annotated[tuple[str, ...], list_of(_host)] = ()
    """For timesyncd or chrony. By default hosts keep theirs."""
