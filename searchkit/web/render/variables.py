"""Lists the names that templates may use. docs/templates.md tells what each holds."""

from searchkit.config.frontend import OPTIONS

VARIABLES = frozenset(OPTIONS) | frozenset(
    """
    head_incl top_incl bottom_incl program style_url script_url opensearch_url advanced_url help_url
    addurl_url checkurl_url feed_url documents earlier name value label selected
    total first last seconds suggestion link number commercial
    url href address title plain_title excerpt score size date language kind section_url
    section_title more cached_url links_url text colour status code message
    index site problem detail pages indexed broken anchors redirected searches misses before
    x width y height series csv_url title_dir excerpt_dir image_url typed_url
    """.split()
)

# Templates that show only where the program chooses them.
CHOSEN = frozenset(
    """
    kept filters catfilter langfilter typefilter within withinnote clearfilters bydate byrate
    group ungroup suggestion corrected commercial navtop navigator navprev navnext navpage
    option section pinned date kind cached textversion moreurls backlinks proposelink feedlink
    widen cachedword focus truncated alsosearched chips chip facets facet facetvalue facetmore
    sortmenu sortoption thumbnail fields field crawled shortened
    """.split()
)
