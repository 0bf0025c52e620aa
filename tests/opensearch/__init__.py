"""These tests run the OpenSearch backend against real nodes. Read `test_publishing.py` first."""
