import re
from html import unescape

import pytest


@pytest.fixture
def server():
    pytest.importorskip("viser")
    from kinodyn.view.server import Server

    started = Server("127.0.0.1", 0)
    yield started
    started.stop()


@pytest.fixture
def shown(server):
    """What a browser that opened the page now would be given."""

    class Shown:
        @property
        def html(self):
            handles = server.gui._container_handle_from_uuid["root"]._children.values()
            return "".join(getattr(handle, "content", "") for handle in handles).partition("</style>")[2]

        @property
        def text(self):
            return " ".join(unescape(re.sub("<[^>]*>", " ", self.html)).split())

        def __getitem__(self, name):
            return server.scene.get_handle_by_name(name)

        def count(self, name):
            """Return how many solids of a batch are drawn."""
            return len(self[name].batched_positions) if self[name].visible else 0

    return Shown()
