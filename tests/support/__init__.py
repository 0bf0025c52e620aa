"""What the tests share: a runner for searchkit, and servers on loopback. Read `kit.py` first."""
