#!/bin/sh
# `make demo URL=…`. The arguments are the command that runs searchkit; the variables come from make.
set -eu

index="demo-$(printf %s "$URL" | cksum | cut -d ' ' -f 1)"
echo "Crawling $URL. Ctrl-C ends the crawl early, and the demo goes on with what it has."
trap : INT
"$@" crawl --index "$index" --max-pages 2000 -- "$URL" || [ $? -eq 1 ]
trap - INT
"$@" index --index "$index" ${SEMANTIC:+--semantic}
# The site's name is the one request that is sure to find something.
request=$("$@" view --json --index "$index" | sed -n '1s/.*"title": "\([^"\\]*\).*/\1/p')

printf '\n$ bin/search --index %s "%s"\n' "$index" "$request"
"$@" search --index "$index" --limit 3 -- "$request" || true
password=$(od -An -N9 -tx1 /dev/urandom | tr -d ' \n')
echo "$password" | "$@" admin_password --quiet --index "$index" editor
settings="${SEARCHKIT_DATA:-data}/$index/searchd.cnf"
[ -e "$settings" ] || echo 'AdminUser editor' >"$settings"
printf '\nThe console is at http://%s/console.cgi, for the login editor with %s\n' "$LISTEN" "$password"
printf 'Ctrl-C stops the server.\n'
exec "$@" searchd --index "$index" --listen "$LISTEN" --allow-root --console
