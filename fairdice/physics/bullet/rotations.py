"""Rotation matrices as pybullet's quaternions."""

import math

from fairdice.shapes.hull import Floats


def quaternion(rotation: Floats) -> list[float]:
    """(x, y, z, w), by Shepperd's method. scipy's takes longer to import than a worker does to start."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    # Each row is the quaternion times four times one of its components; the largest is the best.
    rows = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    row = rows[max(range(4), key=lambda k: rows[k][k])]
    length = math.hypot(*row)
    return [component / length for component in row]
