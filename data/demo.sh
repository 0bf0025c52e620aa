#!/bin/sh
# `make demo`. The arguments are the command that runs searchkit; URL and LISTEN come from make.
set -eu

index=demo
if [ -n "${URL:-}" ]; then
    index="demo-$(printf %s "$URL" | cksum | cut -d ' ' -f 1)"
    echo "Crawling $URL. Ctrl-C ends the crawl early, and the demo goes on with what it has."
    trap : INT
    "$@" crawl --index "$index" --max-pages 2000 -- "$URL" || [ $? -eq 1 ]
    trap - INT
    "$@" index -q --index "$index"
    # The site's name is the one request that is sure to find something.
    request=$("$@" view --json --index "$index" | sed -n '1s/.*"title": "\([^"\\]*\).*/\1/p')
else
    "$@" crawl --index "$index" data/sample-site
    request="why are my tomato leaves yellow"
fi

printf '\n$ bin/search --index %s "%s"\n' "$index" "$request"
"$@" search --index "$index" --limit 3 -- "$request" || true
printf '\nCtrl-C stops the server.\n'
exec "$@" searchd --index "$index" --listen "$LISTEN" --allow-root
