"""A skeleton's frames on /tf, as one `PointFrame` for each instant. Start at `frames.SkeletonFrames`.

- `tree` keeps the latest transforms of every frame, and `placement` chains them.
- `names` tells which frame is which joint of whom, and `people` whom to follow.
- `route` finds the transforms between that person's joints and the world, and `instants` gathers those of one time.
- `recorded` takes such messages from a bag.
"""

from kinodyn.formats.bag.points.tf.frames import MESSAGE_TYPE, STATIC_TOPIC, TOPIC, SkeletonFrames

__all__ = ["MESSAGE_TYPE", "STATIC_TOPIC", "TOPIC", "SkeletonFrames"]
