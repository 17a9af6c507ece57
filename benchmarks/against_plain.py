"""An unchanged site.yml against plain.yml, on the same desktops. Neither may change anything that the other left."""

import argparse
import json
from pathlib import Path

from desks import PEOPLE, as_root, desks, plan_of, play, say, unchanged

from mountwright.locations import PROJECT
from mountwright.twin.lifecycle import Twin

SITE, PLAIN = PROJECT / "site.yml", Path(__file__).with_name("plain.yml")
CLIENTS = 10


def variables_for(twin: Twin, inventory: Path, people: int) -> str:
    """The plain playbook is handed finished values and texts, which spares it all planning and templating."""
    plan = plan_of(inventory)
    script = (
        "import glob, json, os; print(json.dumps([{'path': p, 'mode': '0%o' % (os.stat(p).st_mode & 0o777), "
        "'text': open(p).read()} for d in ('netplan', 'profile.d', 'mountwright', 'modprobe.d', 'systemd/system', "
        "'ssh/sshd_config.d') for p in glob.glob(f'/etc/{d}/*') if os.path.isfile(p) "
        "and open(p).read().startswith('# Written by Mountwright')]))"
    )
    files = {host: json.loads(as_root(twin, host, "python3", script)) for host in plan["hosts"]}
    (path := twin.folder / "plain.json").write_text(json.dumps({"people": plan["people"][:people], "files": files}))
    return f"--extra-vars=@{path}"


def estimate_plain(inventory: Path, variables: str, sample: int) -> float:
    """Its loops run one module for each person, so their time is in proportion. Its start is counted once."""
    start, rest, loops = (
        unchanged(inventory, PLAIN, variables, choice).seconds
        for choice in ("--tags=nothing", "--skip-tags=each_person", "--tags=each_person")
    )
    say(f"plain.yml: {start:.1f} s to start, {rest:.1f} s without people, {loops:.1f} s for {sample} people alone")
    return rest + (loops - start) * PEOPLE / sample


def compare(twin: Twin, inventory: Path, sample: int) -> None:
    ours = sorted(unchanged(inventory, SITE).seconds for _ in range(3))[1]
    say(f"site.yml on {len(plan_of(inventory)['hosts'])} clients: {ours:.1f} s, the median of three")
    variables = variables_for(twin, inventory, sample)
    if sample < PEOPLE:
        plain, how = estimate_plain(inventory, variables, sample), f", estimated for {PEOPLE} people"
    else:
        plain, how = unchanged(inventory, PLAIN, variables).seconds, ""
    say(f"plain.yml{how}: {plain:.1f} s, which is {plain / ours:.1f} times as long (target 60)")


def add_sample_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sample", type=int, default=PEOPLE, help="time plain.yml's loops for this many people, and estimate the whole"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=CLIENTS)
    add_sample_option(parser)
    given = parser.parse_args()
    with desks(given.clients) as twin:
        play(twin.inventory, SITE)
        compare(twin, twin.inventory, given.sample)


if __name__ == "__main__":
    main()
