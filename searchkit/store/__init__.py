"""What is on disk? Schemas, migrations, locks and every SQL statement.

Read `schemas.py` first. Modules that a search uses read through plain sqlite3; those that write
use sqlite-utils, which is too slow to import in a CGI program.
"""
