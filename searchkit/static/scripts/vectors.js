/* Fetches the word table and the passages' vectors, whose form ../meaning.py tells. */

import { isAtMost, lastOf, namesIn, rising } from "./store.js";
import { compounds, fold, gather, sum } from "./words.js";

/** @import { Store } from "./store.js" */

const { LONGEST_UNSPACED, SHORTEST_START, FIRST_KEYS, COMMON, UNRELATED } = constantsOf("index.word_table");
const [FEWEST_GROUPS, MOST_GROUPS] = [2, 18];

/** @type {(one: Float32Array, other: Float32Array) => number} */
export const dot = (one, other) => one.reduce((total, number, at) => total + number * other[at], 0);

/** Gives the sum of some vectors, with a length of 1.
 * @param {Float32Array[]} vectors */
export function directionOf(vectors) {
  const whole = vectors[0].map((_, at) => sum(vectors, (vector) => vector[at]));
  const length = Math.sqrt(dot(whole, whole)) || 1;
  return whole.map((number) => number / length);
}

/** Takes vectors from bytes, one after another. */
class Reader {
  at = 0;

  /** @param {VectorsHead} head @param {Uint8Array} bytes */
  constructor(head, bytes) {
    this.head = head;
    this.bytes = bytes;
  }

  /** @type {(count: number, bits: number) => Float32Array[]} */
  take(count, bits) {
    const { bytes, head } = this;
    const highest = 2 ** bits - 1;
    return Array.from({ length: count }, () => {
      const [scale, start] = [(bytes[this.at] + 256 * bytes[this.at + 1]) / head.unit, this.at + 2];
      this.at = start + Math.ceil((head.width * bits) / 8);
      const codeAt = (/** @type {number} */ bit) => ((bytes[start + (bit >> 3)] | (bytes[start + (bit >> 3) + 1] << 8)) >> (bit & 7)) & highest;
      return new Float32Array(head.width).map((_, at) => (codeAt(at * bits) - highest / 2) * scale);
    });
  }

  /** Takes a mean, and then what each vector has beyond it.
   * @type {(count: number, bits: number) => Float32Array[]} */
  takeAroundMean(count, bits) {
    const [mean] = this.take(Math.min(count, 1), this.head.bits.mean);
    return this.take(count, bits).map((rest) => rest.map((number, at) => number + mean[at]));
  }
}

export class Vectors {
  /** @param {Store} store @returns {Promise<Vectors>} */
  static of(store) {
    return store.once("vectors", async () => new Vectors(store, ...(await store.read(store.manifest.meaning))));
  }

  /** @param {Store} store @param {VectorsHead} head @param {Uint8Array} bytes */
  constructor(store, head, bytes) {
    const reader = new Reader(head, bytes);
    const first = reader.take(FIRST_KEYS.length, head.bits.word);
    this.store = store;
    this.head = head;
    this.common = first[COMMON];
    this.unrelated = first[UNRELATED];
    this.centres = reader.take(head.groups.length, head.bits.centre);
    const names = namesIn(bytes.subarray(reader.at));
    this.groupPieces = names.splice(0, head.groups.length);
    this.pagePieces = rising(head.pages).map((page, at) => ({ page, name: names[at] }));
  }

  /** Gives the keys of the piece in which this one would stand, with their vectors.
   * @type {(key: string) => Promise<Map<string, Float32Array>>} */
  async keysNear(key) {
    const { head, store } = this;
    const [starts, names] = await store.read(head.words[lastOf(head.words, ([start]) => isAtMost(start, key))][1]);
    const name = namesIn(names)[lastOf(starts, (/** @type {string} */ start) => isAtMost(start, key))];
    return store.once(`keys ${name}`, async () => {
      const [keys, bytes] = await store.read(name);
      return new Map(new Reader(head, bytes).take(keys.length, head.bits.word).map((vector, at) => [keys[at], vector]));
    });
  }

  /** @param {string} key */
  async vectorOf(key) {
    return (await this.keysNear(key)).get(key);
  }

  /** Cuts a run without spaces into the longest keys.
   * @param {string} run */
  async wordsIn(run) {
    const letters = [...run];
    const longest = await gather(letters, async (letter, at) => {
      const starts = letters.slice(at, at + LONGEST_UNSPACED).map((_, end) => letters.slice(at, at + end + 1).join(""));
      const vectors = await gather(starts, (start) => this.vectorOf(start));
      return starts.findLast((_, end) => vectors[end]) ?? letter;
    });
    const words = [];
    for (let at = 0; at < letters.length; at += [...longest[at]].length) words.push(longest[at]);
    return words;
  }

  /** Gives the vector of a word near this one that shares the longest start with it.
   * @param {string} word */
  async speltLike(word) {
    const keys = [...(await this.keysNear(word))].filter(([key]) => !key.includes(" "));
    for (let length = word.length; length >= SHORTEST_START; length--) {
      const found = keys.find(([key]) => key.startsWith(word.slice(0, length)));
      if (found) return found[1];
    }
  }

  /** Gives the vectors that stand for a text, and those of its words that are keys.
   * @param {string} text */
  async lookUp(text) {
    const words = (await gather(compounds(text).flat(), ({ text: own, unspaced }) => (unspaced ? this.wordsIn(fold(own)) : [fold(own)]))).flat();
    const pairs = words.slice(1).map((word, at) => `${words[at]} ${word}`);
    const exact = await gather([...words, ...pairs], (key) => this.vectorOf(key));
    const alike = await gather(words.filter((word, at) => !exact[at] && /^\p{L}+$/u.test(word)), (word) => this.speltLike(word));
    return { rows: [...exact, ...alike].filter(Boolean), known: words.filter((_, at) => exact[at]) };
  }

  /** Gives the passages of the nearest groups, the closest first. Their cosines are rough.
   * @param {Float32Array} direction @param {number} most that are compared */
  async near(direction, most) {
    const { head, store } = this;
    const centres = this.centres.map((centre, at) => ({ at, cosine: dot(centre, direction), length: Math.sqrt(dot(centre, centre)) }));
    centres.sort((one, other) => other.cosine / other.length - one.cosine / one.length);
    let compared = 0;
    const nearest = centres.filter(({ at }, place) => (compared += head.groups[at]) <= most || place < FEWEST_GROUPS).slice(0, MOST_GROUPS);
    const found = await gather(nearest, async ({ at, cosine }) => {
      const [[gaps, numbers], bytes] = await store.read(this.groupPieces[at]);
      const rests = new Reader(head, bytes).take(gaps.length, head.bits.group);
      return rising(gaps).map((page, row) => ({ page, number: numbers[row], cosine: cosine + dot(rests[row], direction) }));
    });
    return found.flat().sort((one, other) => other.cosine - one.cosine);
  }

  /** @type {(page: number) => Promise<PageVectors>} */
  async ofPage(page) {
    const { head, pagePieces, store } = this;
    const piece = pagePieces[lastOf(pagePieces, (other) => other.page <= page)];
    const [pages, bytes] = await store.read(piece.name);
    const reader = new Reader(head, bytes);
    const [, bits, stride, gaps, headingOf] = pages[page - piece.page];
    reader.at = sum(pages.slice(0, page - piece.page), (/** @type {number[]} */ [size]) => size);
    const passages = reader.takeAroundMean(Math.ceil(gaps.length / stride), bits);
    return { passages, stride, positions: rising(gaps), headings: reader.takeAroundMean(new Set(headingOf).size, bits), headingOf };
  }
}
