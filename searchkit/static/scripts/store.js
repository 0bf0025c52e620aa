/* Fetches and reads the pieces of one build. Their forms are told where Python writes them. */

import { gather } from "./words.js";

const TIMEOUT = 30_000;
const { NAME_BYTES } = constantsOf("static.output");
const { MOST_SCANNED } = constantsOf("static.dictionary");
const { new_lane: NEW_LANE } = constantsOf("core.recoding:Layout");
export const { MAX_IMPACT } = constantsOf("index.schema");

/** Orders by code points, as the dictionary is.
 * @type {(one: string, other: string) => boolean} */
export function isAtMost(one, other) {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  return (one.codePointAt(at) ?? -1) <= (other.codePointAt(at) ?? -1);
}

/** Gives the place of the last item that fits, where those that fit come first; or else 0.
 * @type {<T>(items: T[], fits: (item: T) => boolean) => number} */
export function lastOf(items, fits) {
  let [low, high] = [0, items.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    [low, high] = fits(items[middle]) ? [middle, high] : [low, middle];
  }
  return low;
}

/** Gives the JSON that a piece starts with, and the bytes after it.
 * @type {(bytes: Uint8Array) => [any, Uint8Array]} */
function split(bytes) {
  const end = bytes.includes(0) ? bytes.indexOf(0) : bytes.length;
  return [JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), bytes.subarray(end + 1)];
}

/** Gives the names of pieces that are written as bytes.
 * @param {Uint8Array} bytes */
export function namesIn(bytes) {
  const hex = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return Array.from({ length: bytes.length / NAME_BYTES }, (_, at) => hex.slice(2 * NAME_BYTES * at, 2 * NAME_BYTES * (at + 1)));
}

/** Gives the numbers that are written each less the one before it.
 * @param {number[]} gaps */
export function rising(gaps) {
  let last = 0;
  return gaps.map((gap) => (last += gap));
}

class Cursor {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  number() {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      number += (byte & 127) * scale;
      if (!(byte > 127)) return number;
    }
  }
}

/** The pages that have one term, or one name, in one language. */
export class List {
  /** @type {Map<number, {impact: number, others: number, isLinked: boolean, hits?: Uint8Array}>} */
  postings = new Map();

  /** @param {Store} store @param {number} count @param {Uint8Array} bytes
   * @param {[number, string][]} pieces of its hits, if those do not follow the postings */
  constructor(store, count, bytes, pieces = []) {
    const cursor = new Cursor(bytes);
    for (let at = 0, page = 0; at < count; at++) {
      const step = cursor.number();
      const impact = bytes[cursor.at++] / MAX_IMPACT;
      this.postings.set((page += step >>> 2), { impact, others: step & 2 ? cursor.number() : 0, isLinked: Boolean(step & 1) });
    }
    this.store = store;
    this.pieces = pieces;
    this.pages = [...this.postings.keys()];
    this.takeHits(0, bytes.subarray(cursor.at));
  }

  /** @param {number} first @param {Uint8Array} bytes */
  takeHits(first, bytes) {
    for (const cursor = new Cursor(bytes); cursor.at < bytes.length; first++) {
      const size = cursor.number();
      this.postings.get(this.pages[first]).hits = bytes.subarray(cursor.at, (cursor.at += size));
    }
  }

  /** @param {Iterable<number>} pages */
  async loadHits(pages) {
    const lacking = [...pages].filter((page) => this.postings.has(page) && !this.postings.get(page).hits);
    const places = new Set(lacking.map((page) => lastOf(this.pieces, ([first]) => this.pages[first] <= page)));
    await gather(places, async (at) => this.takeHits(this.pieces[at][0], await this.store.piece(this.pieces[at][1])));
  }
}

/** @type {(lists: List[], page: number) => Lanes} */
export function hitsIn(lists, page) {
  const lanes = new Map();
  for (const { postings } of lists) {
    const cursor = new Cursor(postings.get(page)?.hits ?? new Uint8Array());
    for (let lane = 0, coordinate = 0; cursor.at < cursor.bytes.length; ) {
      const number = cursor.number();
      const [step, rank] = [Math.floor(number / 4), number % 4];
      if (rank === NEW_LANE) [lane, coordinate] = [step, 0];
      else (lanes.get(lane) ?? lanes.set(lane, []).get(lane)).push(4 * (coordinate += step) + rank);
    }
  }
  return lanes;
}

export class Store {
  /** @type {Map<string, Promise<any>>} */
  kept = new Map();
  /** @type {Map<string, Row>} Those of the pieces that have been read. */
  rows = new Map();

  /** @param {Manifest} manifest @param {string} base */
  constructor(manifest, base) {
    this.manifest = manifest;
    this.base = base;
  }

  /** An address in the site's folder is relative, so that it follows the site.
   * @param {string} address */
  absolute(address) {
    return address.startsWith("./") ? new URL(this.manifest.root + address, this.base).href : address;
  }

  /** Remembers all but a failure.
   * @type {<T>(key: string, make: () => Promise<T>) => Promise<T>} */
  once(key, make) {
    if (!this.kept.has(key)) this.kept.set(key, make()).get(key).catch(() => this.kept.delete(key));
    return this.kept.get(key);
  }

  /** @param {string} name */
  piece(name) {
    return this.once(name, async () => {
      const address = new URL(`pieces/${name}.bin`, this.base);
      const response = await fetch(address, { cache: "force-cache", signal: AbortSignal.timeout(TIMEOUT) }).then(inflated)
        .catch(() => fetch(address, { cache: "reload", signal: AbortSignal.timeout(TIMEOUT) }).then(inflated));
      return new Uint8Array(response);
    });
  }

  /** @param {string} name */
  read(name) {
    return this.once(`read ${name}`, async () => split(await this.piece(name)));
  }

  /** @returns {Promise<Site>} */
  site() {
    return this.once("site", async () => {
      const { site, pages, texts } = this.manifest;
      if (texts.length === 1) this.table(texts[0][2]); // every result needs it
      const [facts, bytes] = await this.read(site);
      return { ...facts, popularity: bytes.subarray(0, pages), kept: bytes.subarray(pages) };
    });
  }

  /** @param {string} key */
  placeOf(key) {
    return lastOf(this.manifest.dictionary, ([first]) => isAtMost(first, key));
  }

  /** @type {(place: number) => Promise<Row[]>} */
  rowsAt(place) {
    return this.once(`rows ${place}`, async () => {
      const [rows, bytes] = this.manifest.dictionary.length ? await this.read(this.manifest.dictionary[place][1]) : [[]];
      let at = 0;
      for (const row of rows) {
        if (typeof row[2] === "number") row[2] = bytes.subarray(at, (at += row[2]));
        this.rows.set(row[0], row);
      }
      return rows;
    });
  }

  /** @param {string} key */
  async row(key) {
    await this.rowsAt(this.placeOf(key));
    return this.rows.get(key);
  }

  /** @param {string} prefix */
  placesOf(prefix) {
    const first = this.placeOf(prefix);
    return Array.from({ length: this.placeOf(prefix + "\u{10ffff}") - first + 1 }, (_, at) => first + at);
  }

  /** @param {string} prefix */
  isCrowded(prefix) {
    return this.placesOf(prefix).length > MOST_SCANNED;
  }

  /** @param {string} prefix */
  async starting(prefix) {
    return (await gather(this.placesOf(prefix), (at) => this.rowsAt(at))).flat().filter(([key]) => key.startsWith(prefix));
  }

  /** @param {Row} row */
  list([key, count, place, isParted]) {
    return this.once(`list ${key}`, async () => {
      if (!isParted) return new List(this, count, typeof place === "string" ? await this.piece(place) : place);
      const [pieces, postings] = await this.read(place);
      return new List(this, count, postings, pieces);
    });
  }

  /** @type {(name: string) => Promise<Manifest["texts"]>} */
  table(name) {
    return this.once(`table ${name}`, async () => {
      const [[steps, positions], bytes] = await this.read(name);
      const names = namesIn(bytes);
      return rising(steps).map((page, at) => [page, positions[at], names[at]]);
    });
  }

  /** Gives a page with its passages around a position.
   * @type {(page: number, position: number) => Promise<Page>} */
  async page(page, position) {
    const within = (/** @type {Manifest["texts"]} */ rows) =>
      rows[lastOf(rows, (row) => row[0] < page || (row[0] === page && row[1] <= position))];
    const [first, , name] = within(await this.table(within(this.manifest.texts)[2]));
    return (await this.read(name))[0][page - first];
  }
}

/** A host may answer for a missing piece with a page. That fails here too.
 * @param {Response} response */
function inflated(response) {
  if (!response.ok) throw new Error(`${response.url} answers ${response.status}`);
  return new Response(response.body.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}
