# A load that was taken up during a stream of poses. When it is set down, the message comes again with its end.

std_msgs/Header header  # of the latest pose when it was sent
uint64 stream           # of the poses
float64 mass            # kg
string at               # back, hands, left_hand or right_hand
float64[] offset        # m, as in a scene: three numbers, or none for the usual place

# The middles of the two hand-overs, in s on the clock of the poses' `time`.
float64 start           # minus infinity if it was held before the stream began
float64 end             # infinity while it is held
