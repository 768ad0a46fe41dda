"""Two more sites, added as a line in `kinodyn.contact.sites.table` would add them."""

from kinodyn.contact.sites import table
from kinodyn.contact.sites.site import Site

RADIUS = 0.04  # body heights


def upper_arm(side):
    spheres = tuple(table.on_bone(f"{side}_forearm", share, RADIUS) for share in (0.3, 0.7))
    return Site(f"{side}_upper_arm", f"{side}_upper_arm", spheres, half_width=0.02)


table.ALL_SITES += (upper_arm("left"), upper_arm("right"))
