# The stored form of a list, which `inverter` writes and `postings` reads. Numbers are varints.
#
# A keyword's list is each document's id, less the one before it.
#
# A term's list has a posting for each document:
#     the same difference, doubled, plus 1 if its `fields` are PLAIN
#     `fields`, unless they are: bit 2n if it has an impact in field n, and bit 2n+1 if hits
#     a byte for each impact
#     the size of its hits
#
# A term's hits are stored apart, document after document. They lie in lanes: lane 2n has the terms
# of field n, and lane 2n+1 their variants. A term's coordinate is its position, and a variant's is
# VARIANT_ROOM times that of its compound, plus a step for each term. So a phrase is always a run of
# coordinates. Each number is one of:
#     4 * (a hit's coordinate, less the one before it) + its rank, from 0 to 2
#     4 * (the lane of the next hits) + NEW_LANE

cdef enum:
    MOST_FIELDS = 15
    PLAIN = 3
    IMPACT_BITS = 0x15555555  # of `fields`
    VARIANT_ROOM = 16
    NEW_LANE = 3
    # In a dictionary, a longer list or longer hits are stored in blocks of their own.
    LONGEST_INLINE = 400
    CHUNK = 16 << 10  # bytes of a run that are read at once
    PIECE = 4060  # bytes of hits in a block: four fill a page of SQLite's
