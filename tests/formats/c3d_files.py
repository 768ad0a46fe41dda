"""C3D files laid out byte by byte, for the traits that ezc3d cannot write."""

import struct

import numpy as np

INTEL, DEC, MIPS = 84, 85, 86


def c3d_bytes(parameters, points, analog=None, *, processor=INTEL, scale=-1.0, first=1, words=None, poses=None):
    """Lay out a C3D at 100 Hz.

    Args:
        parameters: Strings or arrays by "GROUP:NAME", an array's last dimension first.
        points: Shape (n, m, 3).
        analog: As stored, shape (n, samples, channels).
        processor: Decides how numbers are stored.
        scale: Negative for floats.
        first: The first frame's number.
        words: The header's count of analog values, if it is not the true one.
        poses: Matrices, shape (n, s, 4, 4).
    """
    order = ">" if processor == MIPS else "<"

    def integers(values):
        return np.asarray(values).astype(int).astype(f"{order}u2").tobytes()

    def floats(values):
        if processor == DEC:
            return (4 * np.ravel(values)).astype("<f4").view("<u2").reshape(-1, 2)[:, ::-1].tobytes()
        return np.asarray(values).astype(f"{order}f4").tobytes()

    def blocks(data):
        return data + bytes(-len(data) % 512)

    def record(name, group, body):
        return struct.pack("bb", len(name), group) + name.encode() + integers([len(body) + 3]) + body + b"\0"

    frames = len(points)
    analog = np.zeros((frames, 0, 0)) if analog is None else analog
    stored = np.concatenate([np.nan_to_num(points) / abs(scale), -1.0 * np.isnan(points[..., :1])], axis=2)
    rows = np.hstack([stored.reshape(frames, -1), analog.reshape(frames, -1)])
    data = blocks(floats(rows) if scale < 0 else integers(rows.round()))
    data_start = 20
    parameters = {"ANALOG:USED": [analog.shape[2]], "ANALOG:RATE": [100.0 * analog.shape[1]], **parameters}
    if poses is not None:
        parameters |= {"ROTATION:USED": [poses.shape[1]], "ROTATION:DATA_START": [data_start + len(data) // 512]}
        columns = poses.swapaxes(2, 3).reshape(frames, -1, 16)
        data += blocks(floats(np.concatenate([np.nan_to_num(columns), -1.0 * np.isnan(columns[..., :1])], axis=2)))

    groups = list(dict.fromkeys(name.split(":")[0] for name in parameters))
    section = bytes([1, 80, data_start - 2, processor])
    section += b"".join(record(group, -number, b"") for number, group in enumerate(groups, 1))
    for full_name, values in parameters.items():
        group, name = full_name.split(":")
        values = np.asarray(values)
        if values.dtype.kind == "U":
            width = max(map(len, values))
            kind, shape, raw = -1, [width, len(values)], "".join(text.ljust(width) for text in values).encode()
        else:
            kind, encode = (4, floats) if values.dtype.kind == "f" else (2, integers)
            shape, raw = values.shape[::-1], encode(values)
        section += record(name, groups.index(group) + 1, struct.pack("b", kind) + bytes([len(shape), *shape]) + raw)
    counts = [points.shape[1], words or analog[0].size, min(first, 65535), min(first + frames - 1, 65535), 0]
    header = (
        bytes([2, 80]) + integers(counts) + floats([scale]) + integers([data_start, analog.shape[1]]) + floats([100])
    )
    return blocks(header) + section.ljust((data_start - 2) * 512, b"\0") + data
