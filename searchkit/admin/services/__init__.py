"""How is searchkit deployed and kept running? The daemon, web server set-up and monitoring.

Read `processes.py` first for how programs detach and stop, then `daemon.py` or `deployment.py`.
"""
