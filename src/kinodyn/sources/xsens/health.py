"""What to tell the user about MVN's stream."""

from collections import Counter
from collections.abc import Iterable

from kinodyn.sources.receiver import Sender
from kinodyn.sources.xsens.stream import XsensStream

_FAULTS = ("malformed", "duplicates", "late", "lost", "gaps", "strays")  # among the stream's counts
_HARMLESS_LOSS = 0.02  # of the samples; MVN itself leaves one out now and then
_NEARLY_ALL = 0.9  # of the capture rate


def describe_stream(stream: XsensStream, now: int) -> dict[str, object]:
    """Return who streams and at which rates in Hz, by name. `now` is in ns."""
    clock = stream.clock
    return {
        "name": stream.name,
        "scale": stream.scale.source,
        "characters": sorted(stream.characters.copy()),
        "capture_rate": round(1.0 / clock.period, 2) if clock else "",
        "stream_rate": round(1.0 / clock.period / stream.skips.mean_step, 1) if clock else "",
        "sender": stream.senders.followed or "",
        "ignored_senders": _listed(stream.senders.refused(now)),
    }


def explain_silence(stream: XsensStream, recent: Counter[str], port: int, now: int) -> str:
    """Say why no poses come and what to do, given what was added to the stream's counts lately."""
    senders = stream.senders
    if recent["other_characters"]:
        others = sorted(stream.characters - {stream.character})
        return f"no poses of character {stream.character}; set `character` to one of {others}"
    if recent["other_types"] or recent["malformed"]:
        return f"no poses among the datagrams on port {port}; in MVN, tick Position + Orientation (Quaternion)"
    if senders.wanted and (refused := senders.refused(now)):
        return f"no poses from {senders.wanted}, but datagrams from {_listed(refused)}; check `sender`"
    return (
        f"no poses on UDP port {port}; in MVN's Options > Network Streamer, add this computer's "
        "address and that port, and let it through the firewall"
    )


def describe_trouble(stream: XsensStream, recent: Counter[str], now: int) -> str | None:
    """Say what is wrong with a stream that runs, if anything is."""
    senders = stream.senders
    if mixed := senders.mixed(now):
        return f"streaming, but the poses of {_listed(mixed)} are mixed; stop one, or set `sender` to address:port"
    if not senders.wanted and senders.followed and (refused := senders.refused(now)):
        return (
            f"streaming from {senders.followed.address}, which came first, and ignoring {_listed(refused)}; "
            "choose with `sender`"
        )
    harmless = {"lost": _HARMLESS_LOSS * recent["samples"]}
    faults = [f"{recent[fault]} {fault}" for fault in _FAULTS if recent[fault] > harmless.get(fault, 0)]
    return f"streaming, with faults in the last second: {', '.join(faults)}" if faults else None


def describe_flow(stream: XsensStream) -> str:
    """Say that a sound stream runs, and how much of the capture it leaves out."""
    share = 1.0 / stream.skips.mean_step
    if share > _NEARLY_ALL:
        return "streaming"
    return f"streaming {share:.0%} of the captured poses; for more, raise MVN's Stream rate or check the network"


def _listed(senders: Iterable[Sender]) -> str:
    return ", ".join(map(str, senders))
