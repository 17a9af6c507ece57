"""An unchanged site.yml against plain.yml, on the same 10 desktops. Neither may change anything that the other left."""

import json
from pathlib import Path

from desks import desks, measure, unchanged

from mountwright.answers import require_plan
from mountwright.inventory import InventoryOptions
from mountwright.locations import PROJECT
from mountwright.twin.lifecycle import Twin
from mountwright.twin.tools import run

SITE, PLAIN = PROJECT / "site.yml", Path(__file__).with_name("plain.yml")


def variables_for(twin: Twin) -> str:
    """The plain playbook is handed finished values and texts, which spares it all planning and templating."""
    _, plan = require_plan(InventoryOptions([str(twin.inventory)]).plan(), as_json=False)
    script = (
        "import glob, json, os; print(json.dumps([{'path': p, 'mode': '0%o' % (os.stat(p).st_mode & 0o777), "
        "'text': open(p).read()} for d in ('netplan', 'profile.d', 'mountwright', 'modprobe.d', 'systemd/system', "
        "'ssh/sshd_config.d') for p in glob.glob(f'/etc/{d}/*') if os.path.isfile(p) "
        "and open(p).read().startswith('# Written by Mountwright')]))"
    )
    files = {
        host: json.loads(run(["ssh", "-F", twin.ssh_config, host, "sudo python3"], stdin=script))
        for host in plan["hosts"]
    }
    (path := twin.folder / "plain.json").write_text(json.dumps({"people": plan["people"], "files": files}))
    return f"--extra-vars=@{path}"


def compare(twin: Twin) -> None:
    ours = unchanged(twin.inventory, SITE)
    print(f"site.yml: {ours.seconds:.1f} s", flush=True)
    plain = unchanged(twin.inventory, PLAIN, variables_for(twin))
    print(f"plain.yml: {plain.seconds:.1f} s, which is {plain.seconds / ours.seconds:.1f} times as long")


if __name__ == "__main__":
    with desks(10) as lab:
        measure(lab.inventory, SITE)
        compare(lab)
