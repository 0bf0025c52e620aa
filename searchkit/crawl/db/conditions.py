"""SQL conditions that several queries share."""

# While a round is unfinished, what it has not reached yet stays claimed.
LIVE_ENTRY = "k.state != 'refused' AND (k.round = s.round OR s.unfinished)"
# Whether the removal `r` is of the page `p`.
COVERS = "(p.url = r.url OR r.prefix AND substr(p.url, 1, length(r.url)) = r.url)"
