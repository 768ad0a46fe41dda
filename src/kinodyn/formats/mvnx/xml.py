"""Walking through an MVNX file's XML in constant memory, without trusting it."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from kinodyn.formats import limits
from kinodyn.formats.limits import Malformed

MAX_BETWEEN_FRAMES = 1 << 22

_BLOCK = 1 << 16
_FRAME_INDEX = re.compile(rb"""frame\s[^<>]{0,200}?index=["'](\d{1,18})""")


def walk_frames(path: Path) -> Iterator[etree._Element]:
    """Yield each `frame` element, and discard it afterwards. The header is its ancestors'."""
    parser = etree.XMLPullParser(
        events=("end",), tag="{*}frame", resolve_entities=False, no_network=True, remove_comments=True
    )
    with limits.open_text(path) as file:
        text = file.read(_BLOCK).lstrip()
        if not re.search(r"<(\w+:)?mvnx\b", text):
            raise limits.not_this_format(path, "MVNX", "it has no mvnx element")
        if "<!ENTITY" in text:
            raise Malformed("it declares XML entities, which MVNX files do not have and kinodyn refuses")
        _check_ending(path)
        unframed = 0
        try:
            while text:
                parser.feed(text)
                unframed += len(text)
                for _, frame in parser.read_events():
                    if (frames := frame.getparent()) is None or not frames.tag.endswith("frames"):
                        raise Malformed(f"the frame at line {frame.sourceline} is outside the frames element")
                    yield frame
                    unframed = 0
                    frame.clear()
                    del frames[: frames.index(frame)]
                if unframed > MAX_BETWEEN_FRAMES:
                    raise Malformed(f"it runs past the limit of {MAX_BETWEEN_FRAMES:,} bytes without a frame")
                text = file.read(_BLOCK)
            parser.close()
        except etree.XMLSyntaxError as error:
            raise Malformed(f"its XML is damaged or past the parser's limits: {error.msg}") from error


def _check_ending(path: Path) -> None:
    """Refuse a file that is cut off or too long before minutes are spent on it."""
    with path.open("rb") as file:
        opening = _FRAME_INDEX.search(file.read(MAX_BETWEEN_FRAMES))
        file.seek(max(path.stat().st_size - _BLOCK, 0))
        ending = file.read()
    if not re.search(rb"</(\w+:)?mvnx\s*>", ending):
        raise Malformed("it is cut off: its mvnx element is never closed")
    if opening and (indices := _FRAME_INDEX.findall(ending)):
        limits.check_size(int(indices[-1]) - int(opening[1]) + 1)
