"""Asks every route by which a user can get text out of an index."""

import io
import json
from urllib.parse import urlencode
from wsgiref.util import setup_testing_defaults

# Each user with all that they go by in a list of readers. `in` is any signed-in user.
USERS = {"": {"*"}, "ann": {"*", "in", "ann", "@hr"}, "bob": {"*", "in", "bob"}}


def call(application, program, user, method="GET", body=None, **options):
    data = b"" if body is None else json.dumps(body).encode()
    environ = {"PATH_INFO": f"/{program}.cgi", "QUERY_STRING": urlencode(options, doseq=True)}
    environ |= {"REMOTE_USER": user, "REQUEST_METHOD": method}
    environ |= {"wsgi.input": io.BytesIO(data), "CONTENT_LENGTH": str(len(data))}
    setup_testing_defaults(environ)
    statuses = []
    text = b"".join(application(environ, lambda status, _: statuses.append(status))).decode()
    assert statuses[0][:3] in ("200", "409"), (
        statuses,
        text,
    )  # the last while publishing is paused
    return text


def output_for(index, application, user, tried):
    """Return what every route shows a user. No request has one of the `tried` words whole."""

    def get(program, **options):
        return call(application, program, user, **options)

    shown = [get("search", q="common news", format=f, ps=100) for f in ("html", "xml", "atom")]
    listed = json.loads(get("search", q="zqk* common", format="json", ps=100, facet="site"))
    for url in (each["url"] for each in listed["results"]):
        shown.append(get("search", ch=url, q="common"))
        shown.append(repr(index.read(url, as_user=user)))
    for text in tried:
        found = json.loads(get("search", q=f'"{text}"', format="json"))
        assert found["total"] == 0, (user, text, found["results"])
        shown += [get("suggest", q=text[:-1]), get("search", q=text[:-1] + "x", format="json")]
        shown.append(get("search", q=text[:-1], partial="on", format="json"))
    return json.dumps(listed) + " ".join(shown) + get("suggest", q="zq")
