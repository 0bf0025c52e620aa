"""Runs the application once, as a CGI program."""

from wsgiref.handlers import CGIHandler

from searchkit.web.application import Application


def serve(program: str) -> int:
    handler = CGIHandler()
    handler.base_env["searchkit.program"] = program
    handler.run(Application())
    return 0
