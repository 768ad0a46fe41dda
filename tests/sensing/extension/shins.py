"""Two more sites, added as a line in `kinodyn.contact.sites.table` would add them."""

from kinodyn.body.segments import INDEX
from kinodyn.contact.sites import table
from kinodyn.contact.sites.site import ContactPoint, Site


def shin(side):
    segment = f"{side}_lower_leg"

    def from_knee_to_mid_shin(skeleton):
        ankle = skeleton.offsets[INDEX[f"{side}_foot"]]
        return tuple(ContactPoint(segment, share * ankle) for share in (0.0, 0.25, 0.5))

    return Site(f"{side}_shin", segment, from_knee_to_mid_shin, half_width=0.02, skin_depth=0.03, capacity=3.0)


table.ALL_SITES += (shin("left"), shin("right"))
