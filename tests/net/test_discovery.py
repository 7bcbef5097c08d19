from harness.net.lan_peer import Peer, firewall, names_of
from p2pspite.net.discovery import MAX_ADVERTISEMENTS

FALSE_TABLE = {"table": "False\x1b", "fingerprint": "aaaa-aaaa-aaaa"}


def add_adapter(lan, host, name, address):
    """An adapter that leads nowhere, as Docker's does for other machines."""
    script = [
        f"link add {name} type veth peer name {name}-end",
        f"link set {name} addrgenmode none",
        f"link set {name}-end addrgenmode none",
        f"link set {name} up",
        f"link set {name}-end up",
        f"address add {address} dev {name}",
    ]
    lan.run(host, ["ip", "-batch", "-"], "\n".join(script))


def test_two_tables_of_one_name_are_both_found_past_unreachable_addresses(make_lan):
    lan = make_lan(3)
    add_adapter(lan, 0, "docker0", "172.17.0.1/16")
    add_adapter(lan, 0, "eth1", "10.77.0.200/32")
    firewall(lan, 0, "ip daddr 10.77.0.200")
    first, second, other, seeker = Peer(lan, 0), Peer(lan, 1), Peer(lan, 1), Peer(lan, 2)
    hosted = [first.host(table="Café"), second.host(table="CAFÉ"), other.host(table="Den")]
    assert hosted[0]["hosts"] == [lan.address(0), "10.77.0.200", "172.17.0.1"]
    seeker.browse()
    seeker.sees_tables("Café", "CAFÉ", "Den")
    found = seeker.find(name=" café")
    assert names_of(found) == ["CAFÉ", "Café"]
    found.sort(key=lambda table: table["address"])
    assert len(found[0]["addresses"]) == 3
    for table, host in zip(found, hosted, strict=False):
        assert seeker.join(addresses=table["addresses"][::-1]) == [host["key"]]


def test_a_table_is_followed_as_it_fills_starts_moves_and_closes(make_lan):
    lan = make_lan(2)
    host, seeker = Peer(lan, 0), Peer(lan, 1)
    hosted = host.host(table="Den")
    seeker.browse(sought=hosted["key"])
    seeker.sees_tables("Den")
    host.seat(taken=4)
    seeker.sees(lambda view: view["tables"][0]["info"]["taken"] == 4)
    host.seat(taken=None)
    view = seeker.sees(lambda view: not view["tables"])
    assert (view["addresses"], view["unanswered"]) == ([[lan.address(0), hosted["port"]]], [])
    assert view["changes"] >= 4

    moved = [lan.readdress(0), hosted["port"]]
    lan.readdress(1)
    seeker.sees(lambda view: view["addresses"] == [moved])
    assert seeker.join(addresses=[moved]) == [hosted["key"]]
    host.withdraw()
    seeker.sees(lambda view: not view["addresses"])


def test_a_crashed_hosts_table_vanishes_and_its_port_is_free_at_once(make_lan):
    lan = make_lan(2)
    host, reborn, seeker = Peer(lan, 0), Peer(lan, 0), Peer(lan, 1)
    port = host.host(table="Old")["port"]
    seeker.browse()
    seeker.join(addresses=seeker.sees_tables("Old")[0]["addresses"])
    host.process.kill()
    host.process.wait()
    reborn.host(table="New", port=port)
    seeker.sees_tables("New")
    assert [name for name, _ in seeker.view()["unanswered"]] == ["Old"]


def test_ipv6_alone_is_enough_even_with_only_link_local_addresses(make_lan):
    lan = make_lan(3, ipv6_only=True)
    lan.run(1, ["ip", "address", "flush", "dev", "eth0"])
    for host in (1, 2):
        lan.run(host, ["ip", "address", "add", f"fe80::{host}/64", "dev", "eth0", "nodad"])
    routed, link_local, seeker = Peer(lan, 0), Peer(lan, 1), Peer(lan, 2)
    hosted = [routed.host(table="A"), link_local.host(table="B")]
    assert hosted[1]["hosts"] == ["fe80::1"]
    seeker.browse()
    for table, host in zip(seeker.sees_tables("A", "B"), hosted, strict=True):
        assert table["addresses"].count([host["hosts"][0], host["port"]]) == 1
        assert seeker.join(addresses=[[host["hosts"][0], host["port"]]]) == [host["key"]]


def test_with_no_network_players_on_one_machine_still_meet(make_lan):
    lan = make_lan(1)
    lan.run(0, ["ip", "link", "delete", "eth0"])
    host, seeker = Peer(lan, 0), Peer(lan, 0)
    hosted = host.host(table="Den")
    assert hosted["hosts"] == ["127.0.0.1"]
    assert "not on a network" in hosted["problem"]
    seeker.browse()
    assert seeker.sees_tables("Den")[0]["address"] == ["127.0.0.1", hosted["port"]]
    assert seeker.join(addresses=[["::1", hosted["port"]]]) == [hosted["key"]]
    assert "not on a network" in seeker.find(name="Attic", wait=0.2)


def test_with_port_5353_taken_addresses_work_and_names_return_with_the_port(make_lan):
    lan = make_lan(2)
    host, seeker = Peer(lan, 0), Peer(lan, 1)
    host.hold_mdns_port()
    hosted = host.host(table="Den")
    assert "5353" in hosted["problem"]
    assert "Join by address" in hosted["problem"]
    assert seeker.join(addresses=[[lan.address(0), hosted["port"]]]) == [hosted["key"]]
    seeker.browse()
    host.free_mdns_port()
    seeker.sees_tables("Den")


def test_a_chosen_interface_keeps_a_table_and_a_search_on_that_address(make_lan):
    lan = make_lan(2)
    add_adapter(lan, 0, "eth1", "10.88.0.1/24")
    private, public, inside, outside = Peer(lan, 0), Peer(lan, 1), Peer(lan, 0), Peer(lan, 1)
    port = private.host(table="Private", interface="10.88.0.1")["port"]
    public.host(table="Public")
    inside.browse(interface="10.88.0.1")
    outside.browse()
    private.browse()
    private.sees_tables("Private", "Public")
    assert inside.sees_tables("Private")[0]["addresses"] == [["10.88.0.1", port]]
    outside.sees_tables("Public")
    assert outside.view()["unanswered"] == []
    assert "nothing listens" in outside.join(addresses=[[lan.address(0), port]])[0]


def test_a_flood_of_false_advertisements_is_bounded_and_hides_no_table(make_lan):
    lan = make_lan(3)
    early, late, flooder, seeker = Peer(lan, 0), Peer(lan, 0), Peer(lan, 1), Peer(lan, 2)
    early.host(table="Early")
    seeker.browse()
    seeker.sees_tables("Early")
    hosts = [lan.address(1), "100.0.0.1", "224.0.0.1", "0.0.0.0"]
    flooder.advertise(count=5, hosts=hosts, text={"table": None, "fingerprint": "\x1b"})
    flooder.advertise(count=2 * MAX_ADVERTISEMENTS, hosts=hosts, text=FALSE_TABLE)
    seeker.sees(lambda view: len(view["unanswered"]) > MAX_ADVERTISEMENTS // 2)
    late.host(table="Late")
    seeker.sees_tables("Early", "Late")
    false = seeker.view()["unanswered"]
    assert len(false) <= MAX_ADVERTISEMENTS
    assert all(claim == ["False", [[lan.address(1), 9]]] for claim in false)


def test_names_too_long_to_repeat_do_not_stop_the_search(make_lan):
    lan = make_lan(2)
    stranger, seeker = Peer(lan, 0), Peer(lan, 1)
    seeker.browse()
    stranger.advertise_unspeakable_names(source=lan.address(0))
    # A search of its own takes long enough for the browser to ask again.
    assert seeker.find(name=None, wait=1.2) == []
    stranger.host(table="Den")
    seeker.sees_tables("Den")


def test_a_table_announced_during_a_partition_is_found_and_joined_through_packet_loss(make_lan):
    lan = make_lan(3)
    lan.partition([[0, 2], [1]])
    host, seeker, witness = Peer(lan, 0), Peer(lan, 1), Peer(lan, 2)
    seeker.browse()
    hosted = host.host(table="Den")
    witness.browse()
    witness.sees_tables("Den")
    assert seeker.view()["tables"] == []
    lan.heal()
    lan.lose(20)
    (table,) = seeker.sees_tables("Den")
    # Loss is random, so a dial may fail, and the mesh then dials again.
    assert any(seeker.join(addresses=table["addresses"]) == [hosted["key"]] for _ in range(5))


def test_the_address_with_the_default_route_comes_first_and_the_others_follow(make_lan):
    lan = make_lan(1)
    add_adapter(lan, 0, "wlan0", "192.168.7.5/24")
    assert Peer(lan, 0).host(table="Den")["hosts"] == [lan.address(0), "192.168.7.5"]
    lan.run(0, ["ip", "route", "replace", "default", "via", "192.168.7.1"])
    assert Peer(lan, 0).host(table="Den")["hosts"] == ["192.168.7.5", lan.address(0)]


def test_two_tables_with_copies_of_one_identity_are_both_listed(make_lan):
    lan = make_lan(3)
    for machine, table in enumerate(["Attic", "Den"]):
        (host := Peer(lan, machine)).become(seed="07" * 32)
        host.host(table=table)
    seeker = Peer(lan, 2)
    seeker.browse()
    assert len({table["fingerprint"] for table in seeker.sees_tables("Attic", "Den")}) == 1
