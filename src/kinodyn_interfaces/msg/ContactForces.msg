# All contacts at one instant.

uint32 FILLED=1            # the motion was interpolated across a short gap, or a fault of the capture was repaired
uint32 ONE_SIDED=2         # at the start or end of a stream, or beside a long gap
uint32 MISSING=4           # there is no pose, so there are no forces
uint32 UNEXPLAINED=8       # the contacts that were found cannot carry the motion
uint32 ASSUMED_CONTACT=16  # a still part of the body was taken to rest on something that the scene lacks
uint32 UNKNOWN_CONTACT=32  # in old bags only: the person knelt or lay, so the forces are unknown
uint32 SUSPECT=64          # the capture is at fault, so the forces are doubtful or empty

std_msgs/Header header  # of the pose
uint64 stream           # of the pose
uint32 sequence         # of the pose
float64 time            # of the pose
bool valid              # false if no contact's force is known, or the frame is SUSPECT
uint32 flags
string model            # name and version of the weights
Contact[] contacts
geometry_msgs/Point center_of_mass
geometry_msgs/Wrench residual  # what the motion calls for minus what the contacts supply, about the centre of mass
