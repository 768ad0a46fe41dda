"""Which of a C3D file's points are markers, and what they are called."""

import re
from collections import Counter

from kinodyn.errors import UnusableMotion
from kinodyn.formats.c3d.layout import Layout
from kinodyn.motion.markers.checks import require_legs
from kinodyn.motion.markers.landmarks import identify

_MODEL_OUTPUTS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "USERMOS")
_OUTPUT_LABEL = re.compile(r"(?i)(angles?|forces?|moments?|powers?|grf)$|cent(re|er)_?of_?mass|force_?plate")


def marker_names(layout: Layout, point_count: int) -> dict[int, str]:
    """Return the markers' labels by their place in a frame, without the model outputs stored among them."""
    groups = {*_MODEL_OUTPUTS, *layout.strings("POINT:TYPE_GROUPS")[::2]} - {"MODELED_MARKERS"}
    outputs = {label for group in groups for label in layout.strings(f"POINT:{group}")}
    labels = _unabridged(layout.strings("POINT:LABELS")[:point_count], layout.strings("POINT:DESCRIPTIONS"))
    names = {at: name for at, name in enumerate(labels) if name and not (name in outputs or _OUTPUT_LABEL.search(name))}
    modelled = set(layout.strings("POINT:MODELED_MARKERS"))
    captured = {at: name for at, name in names.items() if name not in modelled}
    if modelled and show_the_legs(list(captured.values())):
        names = captured
    prefixes = set(filter(None, layout.strings("SUBJECTS:LABEL_PREFIXES")))
    if len(prefixes) > 1:
        return {at: _with_subject(name, prefixes) for at, name in names.items()}
    return names


def show_the_legs(labels: list[str]) -> bool:
    """Tell whether markers with these labels are enough to fit a person."""
    try:
        require_legs(list(identify(labels).values()), labels, labels)
    except UnusableMotion:
        return False
    return True


def _unabridged(labels: list[str], descriptions: list[str]) -> list[str]:
    """Tell repeated labels apart by their descriptions, where they are only the first letters of those.

    Motion Analysis shortens both "R.Knee" and "R.Knee.Medial" to "RKNE".
    """
    counts = Counter(labels)
    names = list(labels)
    for at, (label, description) in enumerate(zip(labels, descriptions, strict=False)):
        if label and counts[label] > 1 and _letters(description).startswith(_letters(label)):
            names[at] = description
    return names


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _with_subject(label: str, prefixes: set[str]) -> str:
    """Return "Ann:LKNE" for "Ann_LKNE", if "Ann_" is a subject's prefix."""
    prefix = max((prefix for prefix in prefixes if label.startswith(prefix)), key=len, default="")
    if not prefix or ":" in label:
        return label
    return f"{prefix.rstrip('_-. ')}:{label.removeprefix(prefix).lstrip('_-. ')}"
