# One instant of motion capture, in a Z-up world and SI units.

uint8 OK=0
uint8 NO_POSE=1   # the sample held zeros or NaN; the arrays are NaN
uint8 UNUSABLE=2  # a pose that cannot give forces, such as one with a fixed pelvis
uint8 END=3       # no sample: the stream is over, and the arrays are empty
uint8 SUSPECT=4   # a pose that its source doubts; its forces are flagged so

std_msgs/Header header  # the instant of capture, and the world frame
uint64 stream           # changes whenever the motion does not continue the one before
uint32 sequence         # counts the stream's messages from 0
float64 time            # s, on the source's own clock
uint8 status
bool filled             # the pose rests on an interpolated gap

# The raw clocks; zero for a file.
builtin_interfaces/Time received
uint32 device_counter
uint32 device_milliseconds

# A row per segment: the 23 of the body in Xsens order, then props, then finger segments.
uint8 props
uint8 fingers
float64[] positions     # x y z of each origin
float64[] orientations  # x y z w, segment to world; the identity is the T-pose
float64[] linear        # velocity and acceleration, 6 a row; empty unless the device sends them
float64[] angular       # the same for rotation, in world axes

# The person's scale, x y z a row: each segment's origin in its parent's frame, then the top of
# the head and the right fingertip, heel and toe tip in their own segments' frames.
float64[] skeleton
