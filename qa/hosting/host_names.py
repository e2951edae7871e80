"""The names by which a machine is reached when it has been given no public address."""

import socket


def own_names(listening_on: str) -> list[str]:
    """As they stand in a Host header. Any other name would be of the sender's choosing."""
    import psutil

    addresses = {
        each.address.partition("%")[0]
        for interface in psutil.net_if_addrs().values()
        for each in interface
        if each.family in (socket.AF_INET, socket.AF_INET6)
    }
    name = socket.gethostname()
    short = name.partition(".")[0]
    names = {listening_on, name, short, f"{short}.local", *addresses}
    return sorted(f"[{each}]" if ":" in each else each for each in names if each)
