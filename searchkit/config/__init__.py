"""What did the operator ask for? One grammar, and a module for each file.

Read `grammar.py` first.
"""
