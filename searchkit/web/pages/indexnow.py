"""Serves the IndexNow protocol, by which a site says that its pages have changed."""

import json

from searchkit.errors import RequestError
from searchkit.visitors import indexnow
from searchkit.web.exchange import Response, json_response
from searchkit.web.visit import Visit


def submission(visit: Visit) -> Response:
    request = visit.request
    if request.method != "POST":
        given = {"key": request.fields.get("key"), "urlList": [request.fields.get("url")]}
    else:
        try:
            given = json.loads(request.body)
        except (ValueError, RecursionError):
            given = {}
        if not (isinstance(given, dict) and isinstance(given.get("host"), str)):
            raise RequestError("The body is JSON with host, key and urlList.", code="bad_request")
    indexnow.check_key(given.get("key"), visit.config.indexnow_keys)
    scopes = visit.searcher().summary.get("scopes", ())
    count = indexnow.submit(visit.folder, scopes, given.get("urlList"), given.get("host"))
    return json_response({"queued": count})
