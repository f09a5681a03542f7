"""The reference engine: pybullet, set up so that it follows the same model as the fast one."""

from fairdice.physics.bullet.tosser import BulletTosser

__all__ = ["BulletTosser"]
