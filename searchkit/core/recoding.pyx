"""Writes a term's list in the form that the static search reads: see static/scripts/store.js."""

cimport cython
from libc.math cimport rint
from libc.stdint cimport int64_t, uint8_t, uint32_t

from searchkit.core.buffers cimport Buffer, Cursor, contents, put_bytes, put_number
from searchkit.core.layout cimport MOST_FIELDS, NEW_LANE, VARIANT_ROOM
from searchkit.core.phrases cimport LANE_SHIFT, coordinate_of, count_of, position_of, unpack
from searchkit.core.postings cimport PostingList, Scan, advance


class Layout:
    new_lane, variant_room = NEW_LANE, VARIANT_ROOM


@cython.final
cdef class Recoder:
    cdef dict numbers, gaps
    cdef int main
    cdef uint32_t lanes
    cdef double[MOST_FIELDS] weights
    cdef Buffer unpacked, packed, postings, hits

    def __cinit__(self, dict numbers not None, dict gaps not None, main, weights, lanes):
        if not 0 <= main < MOST_FIELDS:
            raise ValueError("there is no such field")
        self.numbers, self.gaps, self.main, self.lanes = numbers, gaps, main, lanes
        for field in range(MOST_FIELDS):
            self.weights[field] = weights.get(field, 0)
        self.unpacked, self.packed = Buffer(), Buffer()
        self.postings, self.hits = Buffer(), Buffer()

    def recode(self, lists, dropped, Py_ssize_t piece_size):
        cdef PostingList posting_list
        cdef Scan scan
        cdef Cursor stored
        cdef int64_t count = 0, last = 0, number, first = 0
        self.postings.size = self.hits.size = 0
        pieces = []
        for posting_list in lists:
            if posting_list is None:
                raise ValueError("there is no list")
            posting_list.start(&scan)
            while advance(&scan):
                number = self.numbers.get(scan.document, -1)
                if number < 0 or not scan.fields >> 2 * self.main & 1 or scan.document in dropped:
                    continue
                if self.hits.size >= piece_size:
                    pieces.append((first, contents(self.hits)))
                    first, self.hits.size = count, 0
                self.add_posting(&scan, number - last)
                posting_list.open_hits(&stored, scan.hits_start, scan.hits_end)
                self.add_hits(stored, number)
                count, last = count + 1, number
        return count, contents(self.postings), [*pieces, (first, contents(self.hits))]

    cdef int add_posting(self, Scan* scan, int64_t step) except -1:
        cdef const uint8_t* impact = scan.impacts
        cdef uint8_t main = 0
        cdef double weighted = 0
        cdef int field
        for field in range(MOST_FIELDS):
            if scan.fields >> 2 * field & 1:
                main = impact[0] if field == self.main else main
                weighted += self.weights[field] * impact[0]
                impact += 1
        cdef int64_t others = <int64_t>rint(weighted)
        cdef bint has_hits = scan.fields & self.lanes & 0xAAAAAAAAU != 0
        put_number(self.postings, step << 2 | (others > 0) << 1 | (not has_hits))
        put_bytes(self.postings, &main, 1)
        if others > 0:
            put_number(self.postings, others)
        return 0

    cdef int add_hits(self, Cursor stored, int64_t number) except -1:
        cdef Py_ssize_t at
        cdef int64_t hit, lane = 0, last = 0, coordinate
        gaps = self.gaps.get(number)
        self.unpacked.size = self.packed.size = 0
        unpack(stored, self.lanes, self.unpacked)
        for at in range(count_of(self.unpacked)):
            hit = (<int64_t*>self.unpacked.data)[at]
            coordinate = coordinate_of(hit)
            if gaps is not None and is_in_gap(hit >> LANE_SHIFT, coordinate, gaps):
                continue
            if hit >> LANE_SHIFT != lane or coordinate < last:
                lane, last = hit >> LANE_SHIFT, 0
                put_number(self.packed, lane << 2 | NEW_LANE)
            put_number(self.packed, coordinate - last << 2 | hit & 3)
            last = coordinate
        put_number(self.hits, self.packed.size)
        return put_bytes(self.hits, self.packed.data, self.packed.size)


cdef bint is_in_gap(int64_t lane, int64_t coordinate, list gaps) except -1:
    cdef int64_t position = position_of(lane, coordinate)
    if lane >> 1 == 2:  # a heading's hits do not tell whether it stood in a gap
        return True
    for start, end in gaps if lane < 4 else ():  # the body's and the names'
        if start <= position < end:
            return True
    return False
