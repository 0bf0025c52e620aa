"""Takes the beacon that tells which result was clicked. It holds nothing about the visitor."""

from searchkit.errors import RequestError
from searchkit.visitors import query_log
from searchkit.web.exchange import Response
from searchkit.web.visit import Visit

LAST_POSITION = 1_000


def click(visit: Visit) -> Response:
    """The answer is the same whether it counts or not, so it tells nothing of closed pages."""
    if visit.request.method != "POST":
        raise RequestError("A click is sent by POST.", code="bad_method", status=405)
    fields, config, query = visit.request.fields, visit.config, visit.options["q"]
    position = fields.get("position", "")
    is_placed = position.isdecimal() and len(position) < 5 and 0 < int(position) <= LAST_POSITION
    is_wanted = config.click_log and is_placed and 0 < len(query) <= config.max_query_length
    if is_wanted and (url := visit.searcher().could_show(query, fields.get("url", ""))):
        query_log.note_click(visit.folder, query, url, int(position), config.query_log_days)
    return Response("", "text/plain", 204)
