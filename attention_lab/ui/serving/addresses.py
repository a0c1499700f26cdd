"""Where the server listens, and how it and others reach it."""

import ipaddress
import os
import socket
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager

import ifaddr

from attention_lab.locales import say
from attention_lab.model import InputError

NO_PROXY = "no_proxy"
"""In lower case, which wins where both are set."""
PORTS = range(7860, 7960)


def free_port(host: str, wanted: int | None) -> int:
    """Return `wanted`, or else the first free port. Gradio would report a wrong host as a lack of free ports."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in PORTS if wanted is None else [wanted]:
        try:
            with socket.create_server((host.strip("[]"), port), family=family) as trial:
                return int(trial.getsockname()[1])
        except (OSError, OverflowError) as error:
            reason = error
    raise InputError(say("cli.address", host=host, port=wanted or "", reason=reason))


def _parsed(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host.strip("[] "))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_public(host: str) -> bool:
    """Whether that is an address on the internet, and not one of a local network."""
    return (address := _parsed(host)) is not None and address.is_global


def is_loopback(host: str) -> bool:
    return host == "localhost" or ((address := _parsed(host)) is not None and address.is_loopback)


def network_address(host: str) -> str | None:
    """Return where others on the local network find a server that listens on `host`, if they can."""
    if is_loopback(host):
        return None
    if (address := _parsed(host)) is None:
        return host
    if not address.is_unspecified:
        return f"[{address}]" if address.version == 6 else host
    # Connecting a UDP socket sends nothing: it only asks which interface would be used. The address is nobody's.
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as asking:
        if not asking.connect_ex(("192.0.2.1", 9)):
            return str(asking.getsockname()[0])
    # There is no way out, as when this machine is the room's hotspot.
    own = (each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str))
    return next((each for each in own if not each.startswith(("127.", "169.254."))), None)


@contextmanager
def without_proxy(host: str = "localhost") -> Iterator[None]:
    """Inside, calls to `host` skip any proxy. Gradio calls itself as it starts, and a proxy would not find it.

    With a SOCKS proxy it cannot even be imported: httpx refuses to make a client, unless every host is exempt.
    """
    before, proxies = os.environ.get(NO_PROXY), urllib.request.getproxies()
    socks = any(address.lower().startswith("socks") for address in proxies.values())
    os.environ[NO_PROXY] = "*" if socks else f"{proxies.get('no', '')},localhost,{host.strip('[]')}"
    try:
        yield
    finally:
        del os.environ[NO_PROXY]
        os.environ.update({} if before is None else {NO_PROXY: before})
