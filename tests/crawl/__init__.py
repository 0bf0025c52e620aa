"""These tests crawl real local servers and folders. Read `test_scope.py` first."""
