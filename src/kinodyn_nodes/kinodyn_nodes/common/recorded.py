"""The topics that the recorder saves beside those of an estimate."""

from geometry_msgs.msg import PoseArray
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from kinodyn.formats.bag.points import marker_array, pose_array
from kinodyn_nodes.common.frames import TF
from kinodyn_nodes.common.topics import Topic

DRAWINGS = (
    TF._replace(description="All frames that move, with `save_drawings`.", reliable=False),  # hears any publisher
    Topic("/tf_static", TF.type, "All frames that do not, likewise.", depth=100, latched=True),
    Topic("robot_description", String, "The person's URDF, likewise.", depth=1, latched=True),
    Topic("markers", MarkerArray, "The drawn forces, likewise.", depth=100),
    Topic("scene_markers", MarkerArray, "The drawn scene, likewise.", depth=1, latched=True),
)
"""What a viewer of the bag draws. No replay or reader of ours needs it."""

CAPTURES = (
    Topic(marker_array.TOPIC, MarkerArray, "The markers as they came, with `save_capture`.", reliable=False),
    Topic(pose_array.TOPIC, PoseArray, "The joints as they came, likewise.", reliable=False),
)
"""What a source fits its poses to."""
