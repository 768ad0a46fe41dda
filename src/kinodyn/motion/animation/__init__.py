"""From animation skeletons, joint positions and SMPL parameters to a Motion.

Joint rotations start at `retarget.retarget`:

- `armature`, `parts` and `joint_names` tell which joint is which part of the body.
- `t_pose` stands the armature in the T-pose, starting from its `reference_pose`.
- `binding` lays the 23 segments over it, with `spine` and `extremities`, and lets them follow it.
- `unit` finds the scale, which the file does not state.

`smpl` makes an armature of a body model. Bare joint positions start at `joint_clip`, which finds
their order among the `joint_presets` in `joint_orders`, removes their `jitter`, fits them as markers
and turns `unseen_feet`. Both kinds use `handedness` to tell a mirror image, and `people` to choose a person.
"""
