"""Defines the SQL conditions that several statements share."""

# Whether the frontier entry `k` of the source `s` still keeps its page. While a round is
# unfinished, the entries that it has not reached yet stay live.
LIVE_ENTRY = "k.state != 'refused' AND (k.round = s.round OR s.unfinished)"
# Whether the removal `r` covers the page `p`.
COVERS = "(p.url = r.url OR r.prefix AND substr(p.url, 1, length(r.url)) = r.url)"
