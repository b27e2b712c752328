"""How addresses and names are judged. Nothing here opens a connection."""

from ipaddress import ip_address

import pytest

from runner.errors import BadInput
from runner.policy.addresses import is_intranet, is_own, is_public
from runner.policy.hosts import Allowed, canonical, is_within, sites_in

PUBLIC = "93.184.216.34 2606:2800:220:1::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822 2002:5db8:d822::1"
INTRANET = "10.0.0.5 172.17.0.1 192.168.1.1 100.64.0.1 fd12::1"
NEVER = """0.0.0.0 127.0.0.1 127.8.8.8 169.254.169.254 168.63.129.16 100.100.100.200 192.0.0.192 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.5 ::ffff:0:a00:5 64:ff9b::a9fe:a9fe 64:ff9b:1::1
    2002:7f00:1:: 2001:0:5db8:d822::80ff:fffe fe80::1 fec0::1 ff0e::1 fd00:ec2::254 2001:db8::1"""


@pytest.mark.parametrize("text", f"{PUBLIC} {INTRANET} {NEVER}".split())
def test_addresses(text):
    address = ip_address(text)
    assert (is_public(address), is_intranet(address)) == (text in PUBLIC.split(), text in INTRANET.split())


def test_own_addresses_are_those_that_can_be_bound():
    assert is_own(ip_address("127.0.0.1"))
    assert is_own(ip_address("64:ff9b::7f00:1"))
    assert not is_own(ip_address("198.51.100.7"))


@pytest.mark.parametrize(
    "host", ["", ".", "a..test", "2130706433", "0x7f.1", "127.1", "a b", "a.test\r\nX: y", "fe80::1%eth0", "a" * 300]
)
def test_what_is_not_a_host(host):
    assert canonical(host) is None


@pytest.mark.parametrize(
    ("text", "sites"),
    [
        ("Open https://Shop.Example.test:8443/a?next=other.com, then stop", {"shop.example.test"}),
        ("Compare example.com, (bbc.co.uk) and www.allegro.pl.", {"example.com", "bbc.co.uk", "allegro.pl"}),
        ("Save report.xlsx, notes.md, run.sh, a.py, logo.ai, all.zip, film.mov and data.tar.gz", set()),
        ("Read docs.rs/serde and http://bun.sh", {"docs.rs", "bun.sh"}),
        ("Mail jo.de@example.com or a.co+x@mail.example.org", set()),
        ("See https://example.com@other.test/", {"other.test"}),
        ("Open /shared/site.com and example.com.pdf, e.g. v1.2.Do it", set()),
        ("请打开example.com查看", {"example.com"}),
        ("Auf münchen.de und straße.de", {"xn--mnchen-3ya.de", "xn--strae-oqa.de"}),
        ("Tidy todo.org", set()),
    ],
)
def test_sites_written_in_a_task(text, sites):
    assert set(sites_in(text, file_names={"todo.org"})) == sites


@pytest.mark.parametrize(
    ("host", "site", "within"),
    [("a.b.test", "b.test", True), ("ab.test", "b.test", False), ("a.co.uk", "co.uk", False), ("a.com", "com", False)],
)
def test_subdomains(host, site, within):
    assert is_within(host, site) == within


@pytest.mark.parametrize(
    ("text", "host", "ports"),
    [
        ("Example.com.", "example.com", (80, 443)),
        ("*.example.com", "example.com", (80, 443)),
        ("https://example.com:8443/", "example.com", (8443,)),
        ("wiki", "wiki", (80, 443)),
        ("fd12::1", "fd12::1", (80, 443)),
        ("[fd12::1]:8080", "fd12::1", (8080,)),
    ],
)
def test_allow_host(text, host, ports):
    assert Allowed.parse(text) == Allowed(host, ports)


@pytest.mark.parametrize(
    "text", ["", "*", "a b", "a.test:0", "a.test:70000", "a.test:x", "a.test/path", "10.0.0.0/8", "169.254.169.254"]
)
def test_bad_allow_host(text):
    with pytest.raises(BadInput, match="--allow-host"):
        Allowed.parse(text)
