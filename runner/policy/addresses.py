"""What an IP address is to this machine. Nothing here sends a packet."""

import errno
import socket
from ipaddress import IPv4Address, IPv6Address, ip_network

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")
_ROUTABLE_V6 = ip_network("2000::/3")
_INTRANET = tuple(map(ip_network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")))
_RESERVED = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20")))
"""Not routable, though some versions of Python say they are."""
_CLOUD_METADATA = tuple(map(ip_network, ("168.63.129.16", "100.100.100.200", "fd00:ec2::/32", "fd20:ce::254")))
"""Those outside the link-local range: Azure's, Alibaba's, and Amazon's and Google's on IPv6."""


def destinations(address: Address) -> tuple[Address, ...]:
    """Where packets to `address` really go: some IPv6 addresses are only a wrapping for IPv4 ones."""
    if isinstance(address, IPv4Address):
        return (address,)
    if address in _NAT64:
        return (IPv4Address(address.packed[-4:]),)
    return address.teredo or (address.ipv4_mapped or address.sixtofour or address,)


def is_public(address: Address) -> bool:
    return all(
        each.is_global
        and not each.is_multicast
        and (each.version == 4 or each in _ROUTABLE_V6)
        and not any(each in network for network in _RESERVED + _CLOUD_METADATA)
        for each in destinations(address)
    )


def is_intranet(address: Address) -> bool:
    """Whether it is private in the way that a user may choose to open."""
    return any(address in network for network in _INTRANET) and not any(address in each for each in _CLOUD_METADATA)


def is_own(address: Address) -> bool:
    return any(map(_can_bind, {address, *destinations(address)}))


def _can_bind(address: Address) -> bool:
    try:
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.bind((str(address), 0))
    except OSError as error:
        # Any other failure, such as running out of descriptors, proves nothing and must not open the way.
        return error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT)
    return True
