from dataclasses import asdict
from typing import Annotated

from typer import Option

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.reader import Reader
from mountwright import amounts, options
from mountwright.advice import costs, systems
from mountwright.answers import answer, require_sound
from mountwright.output import print_table, say


def _cost(metavar: str, meaning: str, *names: str) -> object:
    return Option(*names, metavar=metavar, help=meaning, rich_help_panel="Costs")


def advise(
    dataset: Annotated[str, Option(metavar="SIZE", help="The data that training reads, such as 20TB.")],
    files: Annotated[str, Option(metavar="N", help="The number of files in it, such as 40M.")],
    nodes: Annotated[str | None, Option(metavar="N", help="How many nodes train one job together.")] = None,
    desktops: Annotated[str | None, Option(metavar="N", help="How many machines each run jobs of their own.")] = None,
    checkpoint: Annotated[
        str | None,
        Option("--checkpoint", "--checkpoint-size", metavar="SIZE", help="The size of each node's checkpoint."),
    ] = None,
    every: Annotated[
        str | None, Option("--every", "--cadence", metavar="TIME", help="The time between checkpoints, such as 30m.")
    ] = None,
    stay_up: Annotated[bool, Option("--stay-up", help="Shares must stay up when a server fails.")] = False,
    block_devices: Annotated[
        bool, Option("--block-devices", help="The storage must also hold virtual machines' disks.")
    ] = False,
    hardware_cost: Annotated[str | None, _cost("MONEY", "What the hardware costs to buy.")] = None,
    monthly_cost: Annotated[str | None, _cost("MONEY", "What power, space, uplink and upkeep cost a month.")] = None,
    years: Annotated[str, _cost("N", "How many years the hardware lasts.")] = "3",
    capacity: Annotated[str | None, _cost("SIZE", "The hardware's capacity, if it is not --dataset.")] = None,
    cloud_price: Annotated[
        list[str] | None, _cost("NAME=MONEY", "A cloud's price per TB and month. Those of aws and r2 are built in.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Recommend the simplest storage that fits a workload.

    Given your own costs, it also compares them with a cloud's. It needs no inventory.
    """
    reader, size = Reader(Problems(), None), amounts.size(2**20, "20TB")
    work = systems.Workload(
        reader.value(amounts.count, nodes, "--nodes") or 1,
        reader.value(size, dataset, "--dataset") or 1,
        reader.value(amounts.count, files, "--files") or 1,
        reader.value(size, checkpoint, "--checkpoint"),
        reader.value(amounts.interval, every, "--every"),
        reader.value(amounts.count, desktops, "--desktops") or 0,
        must_stay_up=stay_up,
        needs_block_devices=block_devices,
    )
    hardware = reader.value(amounts.money, hardware_cost, "--hardware-cost") or 0
    running = reader.value(amounts.money, monthly_cost, "--monthly-cost") or 0
    life = reader.value(amounts.years, years, "--years") or 1
    bought = reader.value(size, capacity, "--capacity") or work.dataset
    prices = dict(
        filter(None, (reader.value(amounts.named_price, each, "--cloud-price") for each in cloud_price or ()))
    )
    has_costs = hardware_cost is not None or monthly_cost is not None
    if nodes is None and desktops is None:
        fix = "Give --nodes for one job, --desktops for independent machines, or both."
        reader.error("--nodes", "the number of machines is missing", fix)
    if every and not checkpoint:
        reader.error("--every", "the size of a checkpoint is missing", "Add --checkpoint.", every)
    if (cloud_price or capacity) and not has_costs:
        reader.error("--hardware-cost", "there is no cost of your own to compare", "Add it, or --monthly-cost.")
    require_sound(reader.problems, as_json)

    advice = systems.advise(work)
    compared = costs.compare(bought, hardware, life, running, prices) if has_costs else None
    if as_json:
        answer(asdict(advice) | {"costs": compared and asdict(compared)}, reader.problems)
        return
    _print_advice(advice)
    if compared:
        _print_costs(compared)


def _print_advice(advice: systems.Advice) -> None:
    extras = {
        "small files packed into shards": advice.pack_small_files,
        "an object tier": advice.object_tier,
        "a separate fabric": advice.separate_fabric,
    }
    wanted = ", ".join(name for name, is_wanted in extras.items() if is_wanted)
    servers = f" on {advice.nfs_servers} servers" if (advice.nfs_servers or 1) > 1 else ""
    say(f"{systems.NAMES[advice.system]}{servers}{f', with {wanted}' if wanted else ''}.", "bold")
    for reason in advice.reasons:
        say(f"- {reason}")


def _print_costs(compared: costs.Costs) -> None:
    rows = [["your own", f"{compared.monthly:,.0f}", f"{compared.monthly_per_tb:,.2f}", "", "", "you"]]
    for cloud in compared.clouds:
        times = "" if cloud.times_own is None else f"{cloud.times_own:,.1f}"
        months = "never" if cloud.break_even_months is None else f"{cloud.break_even_months:,.1f} months"
        rows.append([cloud.name, f"{cloud.monthly:,.0f}", f"{cloud.monthly_per_tb:,.2f}", times, months, cloud.source])
    columns = ["Storage", "A month", "A TB", "Times your own", "Owning pays after", "Price from"]
    print_table(f"Cost of {compared.terabytes:,g} TB", columns, rows)
    say("The built-in prices are in US dollars. A cloud's price includes redundancy, and your own cost may not.")
