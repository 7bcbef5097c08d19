import pytest

from p2pspite.common.errors import UsageError
from p2pspite.net.addresses import format_address, local_hosts, parse_address
from p2pspite.net.dial import unreachable


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("10.0.0.7:40123", ("10.0.0.7", 40123)),
        ("kitchen-pc.local:1", ("kitchen-pc.local", 1)),
        ("[fd77::1]:65535", ("fd77::1", 65535)),
        ("[fe80::1%eth0]:80", ("fe80::1%eth0", 80)),
    ],
)
def test_an_address_is_read_and_written_back(text, address):
    assert parse_address(f" {text}\n") == address
    assert format_address(address) == text


@pytest.mark.parametrize("text", ["", "Kitchen", "Friday: 8", "game:one", ":80", "[x]:80", "é:80"])
def test_a_table_name_is_no_address(text):
    assert parse_address(text) is None


@pytest.mark.parametrize(
    "text",
    ["pc:0", "pc:65536", "pc:-1", "10.0.0.7:http", "10.0.0.7:", "[::1]:x", "10.0.0.7", "[::1]"],
)
def test_a_bad_or_missing_port_is_named(text):
    with pytest.raises(UsageError, match="port"):
        parse_address(text)


def test_a_port_of_thousands_of_digits_is_a_usage_error():
    with pytest.raises(UsageError):
        parse_address("pc:" + "9" * 5000)


def test_a_chosen_interface_is_the_only_host():
    assert local_hosts("127.0.0.1") == ["127.0.0.1"]


@pytest.mark.parametrize("interface", ["203.0.113.9", "eth0", ""])
def test_a_wrong_interface_gets_the_choices(interface):
    with pytest.raises(UsageError, match=r"not an address of this machine.*127\.0\.0\.1"):
        local_hosts(interface)


@pytest.mark.parametrize(
    ("host", "advice"), [("192.168.1.10", "on the host's screen"), ("1.2.3.4", "router forwards")]
)
def test_the_advice_fits_the_address_that_was_tried(host, advice):
    assert advice in str(unreachable({(host, 40123): "nothing listens on that port"}))
