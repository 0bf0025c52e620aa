"""searchd, the resident server for the web application. Read `service.py` first."""
