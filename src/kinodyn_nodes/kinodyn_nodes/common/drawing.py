"""What the nodes that draw have in common."""

from std_msgs.msg import String

from kinodyn.contact.scene import Scene, parse_scene
from kinodyn_nodes.common.diagnostics import OK, Status
from kinodyn_nodes.common.experiment import Experiment, ExperimentNode
from kinodyn_nodes.common.topics import SCENE, Topic

_DISPLAY_DEPTH = 300  # holds the burst with which a calibrated source begins


def for_display(topic: Topic) -> Topic:
    """Return the way to listen to a stream so that a display that hangs or is killed cannot hold it up."""
    return topic._replace(reliable=False, has_strangers=False, depth=_DISPLAY_DEPTH)


class SceneNode(ExperimentNode):
    """A node that draws the scene: the session's, until the estimate says where contacts have moved its surfaces.

    Attributes:
        scene: The one to draw.
    """

    def __init__(self) -> None:
        super().__init__()
        self.scene = Scene()
        self._session_scene: Scene | None = None
        self._is_anchored = False
        self.subscribe(SCENE, self._on_anchored_scene)

    def show_scene(self) -> None:
        """Draw `scene` in place of the earlier one."""

    def status(self) -> Status:
        if self.experiment is None:
            return Status(OK, "nobody to show yet; that takes a session, or a prediction with `show`")
        return super().status()

    def prepare(self, experiment: Experiment) -> None:
        # A node that starts late can get the anchored scene ahead of the session that it came from.
        is_older = self._session_scene is None and self._is_anchored
        if experiment.scene != self._session_scene and not is_older:
            self.scene = experiment.scene
            self.show_scene()
        self._session_scene = experiment.scene

    def _on_anchored_scene(self, message: String) -> None:
        self.scene = parse_scene(message.data)
        self._is_anchored = True
        self.show_scene()
