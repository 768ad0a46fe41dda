"""Whose datagrams are taken, where several programs send to one port."""

from kinodyn.sources.receiver import Sender

_MEMORY = 1.5e9  # ns for which a sender is named after its latest datagram
_MOST_NAMED = 8


class _Recent:
    """The few senders that were noted last."""

    def __init__(self) -> None:
        self._noted_at: dict[Sender, int] = {}

    def __contains__(self, sender: Sender) -> bool:
        return sender in self._noted_at

    def note(self, sender: Sender, received: int) -> None:
        earlier = [(other, at) for other, at in self._noted_at.items() if other != sender and received - at < _MEMORY]
        self._noted_at = dict([*earlier, (sender, received)][-_MOST_NAMED:])

    def at(self, now: int) -> list[Sender]:
        return sorted(sender for sender, at in self._noted_at.items() if now - at < _MEMORY)


class Senders:
    """Keeps a stream to one computer: the one that the user named, or else the first to send a pose.

    Programs on one computer differ only by their ports, and one program may use several. So they are all
    taken unless the user names a port, but those that take turns at one type of datagram are found out.

    Attributes:
        wanted: The sender that the user named.
        followed: Who sent the latest motion that was taken; None between streams.
    """

    def __init__(self, wanted: Sender | None = None) -> None:
        self.wanted = wanted
        self.followed: Sender | None = None
        self._refused = _Recent()
        self._taken = _Recent()
        self._mixed = _Recent()
        self._latest_by_kind: dict[int, Sender] = {}

    def admit(self, sender: Sender, received: int) -> bool:
        """Tell whether to take a datagram that came at this time in ns, and note its sender if not."""
        if self.wanted:
            is_taken = self.wanted.includes(sender)
        else:
            is_taken = self.followed is None or self.followed.address == sender.address
        if not is_taken:
            self._refused.note(sender, received)
        return is_taken

    def follow(self, sender: Sender, kind: int, received: int) -> None:
        """Note who sent a datagram of the person's motion, and of which type it was."""
        previous = self._latest_by_kind.get(kind, sender)
        if previous != sender and sender in self._taken:
            self._mixed.note(previous, received)
            self._mixed.note(sender, received)
        self._taken.note(sender, received)
        self._latest_by_kind[kind] = sender
        self.followed = sender

    def release(self) -> None:
        """Let the next stream come from any computer, unless the user named one."""
        self.followed = None

    def refused(self, now: int) -> list[Sender]:
        """List those whose datagrams were lately left out."""
        return self._refused.at(now)

    def mixed(self, now: int) -> list[Sender]:
        """List those on the followed computer whose poses lately came in turns."""
        return self._mixed.at(now)
