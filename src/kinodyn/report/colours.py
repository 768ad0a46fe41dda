"""The colour of each site, which is the same in every picture."""

from kinodyn.contact.forces import SITES

_PALETTE = (
    "#1f77b4",
    "#e8590c",
    "#2b8a3e",
    "#9c36b5",
    "#795548",
    "#15aabf",
    "#e6a100",
    "#74b816",
    "#e64980",
    "#212b6b",
    "#868e96",
)


def colour_of(site: str) -> str:
    """Return a site's colour as CSS and matplotlib spell it."""
    return _PALETTE[SITES.index(site) % len(_PALETTE)]
