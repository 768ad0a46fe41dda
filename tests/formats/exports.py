"""Markers as Qualisys and Motive export them."""

import numpy as np


def cells(values, unseen=""):
    return [unseen if np.isnan(value) else f"{value:.6f}" for value in np.ravel(values)]


def joined(lines, separator):
    return "".join(separator.join(map(str, line)) + "\n" for line in lines)


def qualisys_text(names, points, *, rate=100, first=1, clock=2, column_names=True, types=False, unseen="0.000"):
    """`clock` counts the columns before the markers: the frame, its time and two timecodes."""
    axes = ("X", "Y", "Z", "Type")[: 3 + types]
    lines = [
        ["FILE_VERSION", "2.0.0"],
        ["NO_OF_FRAMES", len(points)],
        ["NO_OF_MARKERS", len(names)],
        ["FREQUENCY", rate],
        ["DESCRIPTION", "--"],
        ["TIME_STAMP", "2024-03-01, 10:19:43.755", "2063.9617"],
        ["DATA_INCLUDED", "3D"],
        ["EVENT", "Heel strike", 2, "0.01"],
        ["MARKER_NAMES", *names],
        ["TRAJECTORY_TYPES", *["Measured"] * len(names)],
    ]
    if column_names:
        leading = ["Frame", "Time", "SMPTE", "Camera Time"][:clock]
        lines.append([*leading, *(f"{name} {axis}" for name in names for axis in axes)])
    for number, frame in enumerate(points, first):
        leading = [number, f"{(number - 1) / rate:.5f}", "10:19:43:07", "9994.391013200"][:clock]
        lines.append(leading + [cell for point in frame for cell in cells(point, unseen) + ["Gap-filled"] * types])
    return joined(lines, "\t")


def motive_text(tracks, *, rate=100, first=0, space="Global", parents=False):
    """Each track is a type, a name, a quantity and its values, shape (n, 1), (n, 3) or (n, 4)."""
    table = np.hstack([values for *_, values in tracks])
    settings = ["Format Version", "1.23", "Take Name", "walk", "Take Notes", "slow; then fast, twice"]
    settings += ["Capture Frame Rate", "360.000000", "Export Frame Rate", f"{rate:.6f}"]
    settings += ["Total Exported Frames", len(table), "Length Units", "Millimeters", "Coordinate Space", space]
    columns = [
        (kind, name, f'"{at:032X}"', "", quantity, axis)
        for at, (kind, name, quantity, values) in enumerate(tracks)
        for axis in ([""] if values.shape[1] == 1 else "XYZW"[: values.shape[1]])
    ]
    kinds, names, ids, parent_names, quantities, axes = zip(*columns, strict=True)
    lines = [settings, [], ["", "Type", *kinds], ["", "Name", *names], ["", "ID", *ids]]
    lines += [["", "Parent", *parent_names]] * parents
    lines += [["", "", *quantities], ["Frame", "Time (Seconds)", *axes]]
    # Motive cuts its times off at whole milliseconds.
    lines += [[n, f"{n * 1000 // rate / 1000:.6f}", *cells(row)] for n, row in enumerate(table, first)]
    return joined(lines, ",")


def marker_tracks(names, points, kind="Marker"):
    return [(kind, name, "Position", points[:, at]) for at, name in enumerate(names)]
