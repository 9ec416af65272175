"""usage: check.py DISSECTOR                  tests it on capture.pcap, and on damaged copies
       check.py DISSECTOR TRAFFIC [SAVE]   tests it on a capture of that program, made now

capture.pcap is one that the second form saved, as `ninja renew-capture` does.
"""

import os
import select
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SKIPPED = 77
PATIENCE_S = 120
PCAP_HEADER_BYTES = 24
RECORD = struct.Struct("=IIII")
# Ethernet, IPv4 and UDP.
UDP_AT = 14 + 20
PAYLOAD_AT = UDP_AT + 8
VERSION = b"\x02"
SEALED = 10
LAST_FRAME = 15
HARDWARE_FRAMES = 12, 13
KEY = "0x1122334455667788"

FIELDS = """kind reason attribute connect_data max_message max_datagram id server_id lane keyed
    flight ticket.serial ticket.issuer
    token flags.close ack.top ack.gap number report.stalled report.consumed sealed.number frame.type
    frame.length frame.payload frame.key frame.offset frame.remaining frame.verdict frame.channel
    frame.tag frame.label frame.side_data frame.total frame.wanted frame.matched frame.atomic
    frame.offer frame.dropped_from
    frame.datatype malformed bad_checksum truncated other_version""".split()
FAULTS = ["malformed", "bad_checksum", "truncated", "other_version"]
# Signs that the dissector itself has failed.
CRASHES = ["_ws.lua.error", "_ws.malformed", "_ws.short"]


def require(condition, complaint):
    if not condition:
        sys.exit(f"Failed: {complaint}")


def skip(reason):
    print(f"Skipped: {reason}")
    sys.exit(SKIPPED)


def dissect(capture, *options):
    """Gives each packet as a dict from the fields that it has to their values."""
    names = FIELDS + CRASHES + ["_ws.col.Protocol", "_ws.col.Info"]
    command = ["tshark", "-n", "-X", f"lua_script:{sys.argv[1]}", "-T", "fields", *options]
    command += ["-E", "aggregator=|"]
    for name in names:
        command += ["-e", name if name.startswith("_ws") else f"cci.{name}"]
    with tempfile.TemporaryDirectory() as home:
        path = Path(home, "capture.pcap")
        path.write_bytes(capture)
        # An installed copy, or the user's settings, must not take part.
        places = {"HOME": home, "XDG_CONFIG_HOME": home, "WIRESHARK_PLUGIN_DIR": home}
        run = subprocess.run([*command, "-r", path], env=os.environ | places, check=False,
                             capture_output=True, encoding="utf-8", timeout=PATIENCE_S)
    require(run.returncode == 0 and "Lua" not in run.stderr, run.stderr)
    packets = [
        {name: value.split("|") for name, value in zip(names, line.split("\t")) if value}
        for line in run.stdout.splitlines()
    ]
    for packet in packets:
        require("_ws.lua.error" not in packet, f"the dissector raised an error: {packet}")
    return packets


def frames_of(capture):
    at = PCAP_HEADER_BYTES
    while at + RECORD.size <= len(capture):
        length = RECORD.unpack_from(capture, at)[2]
        at += RECORD.size + length
        if at <= len(capture):
            yield capture[at - length:at]


def capture_of(model, frames):
    """Each frame comes with the length that it had on the wire."""
    records = (RECORD.pack(0, 0, len(frame), length) + frame for frame, length in frames)
    return model[:PCAP_HEADER_BYTES] + b"".join(records)


def whole(frames):
    return [(frame, len(frame)) for frame in frames]


def with_payload(frame, payload):
    changed = bytearray(frame[:PAYLOAD_AT] + payload)
    struct.pack_into("!H", changed, 16, len(changed) - 14)
    struct.pack_into("!H", changed, UDP_AT + 4, len(changed) - UDP_AT)
    return bytes(changed)


def with_checksum(body):
    crc = 0xFFFFFFFF
    for byte in body:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return body + struct.pack("!I", crc ^ 0xFFFFFFFF)


def expect_one(packets, **wanted):
    wanted = {name.replace("__", "."): str(value) for name, value in wanted.items()}
    for packet in packets:
        if all(value in packet.get(name, []) for name, value in wanted.items()):
            return packet
    sys.exit(f"Failed: no packet has {wanted}")


def values(packets, name):
    return {value for packet in packets for value in packet.get(name, [])}


def check_frames(packets):
    sent_on_sock = {str(n) for n in range(1, LAST_FRAME + 1) if n not in HARDWARE_FRAMES}
    require(values(packets, "frame.type") == sent_on_sock, "not every frame")
    for kind, frame_type, text in [(6, 1, "hello"), (6, 1, "unreliable"), (8, 1, "all"),
                                   (6, 2, "done"), (6, 5, "abcdefgh"), (6, 11, "tag")]:
        expect_one(packets, kind=kind, frame__type=frame_type, frame__payload=text.encode().hex())
    expect_one(packets, frame__type=3, frame__length=3000, frame__key=KEY, frame__offset=64,
               frame__remaining=3000)
    expect_one(packets, frame__type=4, frame__key=KEY, frame__remaining=8)
    expect_one(packets, frame__type=5, lane=2, frame__verdict=1)
    expect_one(packets, frame__type=6, frame__channel=7, frame__side_data=f"{0xDEF:#018x}",
               frame__total=8)
    expect_one(packets, frame__type=7, frame__atomic=6, frame__datatype=5, frame__offset=64)
    expect_one(packets, frame__type=8, frame__tag=f"{0xABC:#018x}", frame__label=9)
    expect_one(packets, frame__type=9, frame__label=9, frame__total=3)
    expect_one(packets, frame__type=10, frame__wanted=3, frame__matched=1)
    expect_one(packets, frame__type=14, frame__dropped_from=0)
    withdrawn = expect_one(packets, frame__type=15)["frame.offer"][0]
    expect_one(packets, frame__type=9, frame__offer=withdrawn)


def check_keyed(packets):
    expect_one(packets, kind=1, keyed=1)
    require(values(packets, "flight") == {"1", "2", "3"}, "not every flight")
    sealed = expect_one(packets, kind=SEALED, sealed__number=2**22 - 1000)
    require("SEALED" in sealed["_ws.col.Info"][0], f"it is not shown as sealed: {sealed}")
    require(b"secret".hex() not in values(packets, "frame.payload"), "a secret is shown")
    require(values(packets, "token"), "no RESET has a token")


def check_real(capture, has_keys):
    packets = dissect(capture)
    frames = list(frames_of(capture))
    require(len(packets) == len(frames), "tshark left packets out")
    for packet, frame in zip(packets, frames):
        is_cci = frame[23] == socket.IPPROTO_UDP and not frame.endswith(b"marker")
        # An ICMP error quotes the start of a datagram.
        if frame[23] != socket.IPPROTO_ICMP:
            require(("kind" in packet) == is_cci, f"the heuristic is wrong about {packet}")
            require(not packet.keys() & set(FAULTS + CRASHES), f"a sound packet is not: {packet}")
    require(values(packets, "kind") == {str(n) for n in range(1, 11 if has_keys else 9)},
            "not every kind")
    expect_one(packets, kind=2, reason=0)
    expect_one(packets, kind=4, attribute=1, connect_data=b"let me in".hex(), max_message=65536,
               max_datagram=1472)
    issuer = expect_one(packets, kind=3, ticket__serial=1)["ticket.issuer"][0]
    expect_one(packets, kind=4, ticket__serial=1, ticket__issuer=issuer)
    server_id = expect_one(packets, kind=5, max_datagram=1472)["server_id"][0]
    number = int(expect_one(packets, kind=6, id=server_id)["number"][0])
    require(any(0 < int(top) - number < 100 for top in values(packets, "ack.top")), "no ack")
    expect_one(packets, report__consumed=4 + len("hello"), report__stalled=0)
    expect_one(packets, report__stalled=1)
    expect_one(packets, flags__close=1)
    check_frames(packets)
    if has_keys:
        check_keyed(packets)
    print(f"{len(packets)} real packets are as they were sent")


def split_trains(frames):
    for frame in frames:
        rest = frame[PAYLOAD_AT:]
        while frame[23] == socket.IPPROTO_UDP and rest[:1] == VERSION:
            length = int.from_bytes(rest[12:14], "big")
            yield with_payload(frame, rest[:length])
            rest = rest[length:]


def check_disorder(capture, singles):
    """The handshakes first, and then all the data backwards."""
    ordered = [frame for frame in singles if frame[PAYLOAD_AT + 1] != 6]
    ordered += [frame for frame in reversed(singles) if frame[PAYLOAD_AT + 1] == 6]
    check_frames(dissect(capture_of(capture, whole(ordered)), "-2"))
    print("Frames are found in packets that are out of order")


def spoil(frame):
    """Gives copies, each with the faults of which it must show one, if any."""
    payload = frame[PAYLOAD_AT:]
    is_sealed = payload[1] == SEALED
    for at in range(min(len(payload), 100)):
        flipped = payload[:at] + bytes([payload[at] ^ 0xFF]) + payload[at + 1:]
        changed = with_payload(frame, flipped)
        yield (changed, len(frame)), [] if is_sealed else ["bad_checksum", "malformed"]
        # With a checksum that holds, the lie is believed.
        yield (with_payload(frame, with_checksum(flipped[:-4])), len(frame)), []
        if at:
            yield (frame[:PAYLOAD_AT + at], len(frame)), ["truncated"]
            yield (with_payload(frame, payload[:at]), PAYLOAD_AT + at), ["malformed"]


def check_damage(capture, singles):
    shapes = {(frame[PAYLOAD_AT:PAYLOAD_AT + 4], len(frame) // 32): frame for frame in singles}
    cases = [case for frame in shapes.values() for case in spoil(frame)]
    packets = dissect(capture_of(capture, (frame for frame, _ in cases)),
                      "-d", "udp.port==1-65535,cci")
    require(len(packets) == len(cases), "tshark left packets out")
    for packet, (_, faults) in zip(packets, cases):
        require(packet["_ws.col.Protocol"] == ["CCI"], f"Decode As passed over {packet}")
        require(not faults or packet.keys() & set(faults), f"none of {faults} in {packet}")
        require("_ws.short" not in packet, f"it read past the capture: {packet}")
    print(f"{len(cases)} damaged and truncated packets are shown as such")


def check_heuristic(capture, singles):
    hello = singles[0]
    forged = with_payload(hello, hello[PAYLOAD_AT:-1] + bytes([hello[-1] ^ 1]))
    cut = [(frame[:PAYLOAD_AT + 30], len(frame)) for frame in singles if len(frame) > 1000]
    stranger, first, known, *rest = dissect(
        capture_of(capture, whole([forged, hello, forged]) + cut))
    require("kind" not in stranger, "a stranger with a bad checksum is taken for CCI")
    require("kind" in first and "bad_checksum" in known, "a conversation is not remembered")
    require(rest and all("truncated" in packet for packet in rest), "a short capture is not shown")
    print("The heuristic goes by the checksum, and then by the conversation")


def read_until_marker(dumpcap, captured, name):
    """Packets are captured in order, so all that came before the marker is there too."""
    marker = name + b" marker"
    give_up = time.monotonic() + PATIENCE_S
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        while not any(frame.endswith(marker) for frame in frames_of(captured)):
            require(time.monotonic() < give_up and dumpcap.poll() is None, "dumpcap gives nothing")
            own.sendto(marker, own.getsockname())
            if select.select([dumpcap.stdout], [], [], 0.3)[0]:
                captured += os.read(dumpcap.stdout.fileno(), 1 << 20)
    return captured


def capture_live(traffic):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    command = ["dumpcap", "-q", "-i", "lo", "-P", "-a", f"duration:{3 * PATIENCE_S}", "-w", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as dumpcap:
        try:
            captured = read_until_marker(dumpcap, b"", b"first")
            subprocess.run([traffic], check=True)
            captured = read_until_marker(dumpcap, captured, b"last")
        finally:
            dumpcap.kill()
    return capture_of(captured, whole(frames_of(captured)))


def check_live():
    if not os.environ.get("IS_ISOLATED"):
        isolate = ["unshare", "--net"]
        if not all(map(shutil.which, ["dumpcap", "ip", "unshare"])):
            skip("a capture needs dumpcap, ip and unshare")
        if subprocess.run([*isolate, "true"], check=False, capture_output=True).returncode:
            skip("only root can make network namespaces")
        os.execvpe(isolate[0], [*isolate, sys.executable, *sys.argv],
                   os.environ | {"IS_ISOLATED": "1"})
    capture = capture_live(sys.argv[2])
    check_real(capture, has_keys=os.environ.get("HAS_OPENSSL") != "0")
    if len(sys.argv) > 3:
        Path(sys.argv[3]).write_bytes(capture)


def check_saved():
    capture = Path(__file__).with_name("capture.pcap").read_bytes()
    singles = list(split_trains(frames_of(capture)))
    check_real(capture, has_keys=True)
    check_disorder(capture, singles)
    check_heuristic(capture, singles)
    check_damage(capture, singles)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    if not shutil.which("tshark"):
        skip("tshark is not installed")
    if len(sys.argv) == 2:
        check_saved()
    else:
        check_live()
