"""The topics that the recorder saves beside those of an estimate."""

from geometry_msgs.msg import PoseArray
from visualization_msgs.msg import MarkerArray

from kinodyn.formats.bag.points import marker_array, pose_array
from kinodyn_nodes.common.frames import TF, TF_STATIC
from kinodyn_nodes.common.topics import DESCRIPTION, MARKERS, SCENE_MARKERS, Topic

DRAWINGS = (
    TF._replace(description="All frames that move, with `save_drawings`.", reliable=False),  # hears any publisher
    TF_STATIC._replace(description="All frames that do not, likewise."),
    DESCRIPTION._replace(description="The person's URDF, likewise."),
    MARKERS._replace(description="The drawn forces, likewise.", depth=100),
    SCENE_MARKERS._replace(description="The drawn scene, likewise."),
)
"""What a viewer of the bag draws. No replay or reader of ours needs it."""

CAPTURES = (
    Topic(marker_array.TOPIC, MarkerArray, "The markers as they came, with `save_capture`.", reliable=False),
    Topic(pose_array.TOPIC, PoseArray, "The joints as they came, likewise.", reliable=False),
)
"""What a source fits its poses to."""
