// The shapes that the scripts share. Python writes those that are stored: see ../exporting.py.

// Names a module of searchkit, or a class in it. ../pages.py writes its constants in the call's place.
declare function constantsOf(place: string): Record<string, any>;

interface Manifest {
  build: string;
  root: string; // the site's top, from here
  pages: number;
  site: string;
  texts: [page: number, position: number, piece: string][];
  dictionary: [firstKey: string, piece: string][];
  fields: Record<string, { piece: string; isNumber: boolean; isDate: boolean }>;
  facets: string[];
  tabs: string[];
  categories: string[]; // the paths that `cat` counts
  dates: string | null;
  families: string | null;
  addresses: string;
  meaning?: string;
  languages: string[]; // of the pages, the commonest first
  languageAliases: Record<string, string>;
  lanes: Record<string, number>; // by field
  stopWords: string[];
  shortestPrefix: number;
}

interface VectorsHead {
  width: number;
  unit: number; // of a vector's scale
  bits: { word: number; centre: number; group: number; mean: number };
  groups: number[]; // their sizes
  words: [start: string, list: string][];
  pages: number[]; // each piece's first, less the one before
}

interface PageVectors {
  passages: Float32Array[];
  stride: number; // a long page has only every so many
  positions: number[]; // of all its passages
  headings: Float32Array[];
  headingOf: number[];
}

interface Families {
  families: [page: number, language: string, version: string][][]; // the original is first in each
  distances: Record<string, Record<string, number>>; // by a reader's tag, and then by a page's
  same: number; // the greatest distance within one language
}

interface Language {
  name: string;
  endings: [ofWord: string, ofTerm: string, shortestTerm: number][];
  stopTerms: string[];
  hasCompounds: boolean;
}

interface Pin {
  query: string;
  terms: string[][];
  contains: boolean;
  title: string;
  text: string;
  page?: number;
  url?: string;
}

interface Site {
  shares: Record<string, number>;
  languages: Language[];
  filler: string[];
  spellings: [string, string][];
  synonyms: { text: string; terms: string[][] }[][];
  pins: Pin[];
  bonuses: Record<number, number>;
  products: string; // a 1 for each page that is one
  boosts: number[];
  popularity: Uint8Array;
  kept: Uint8Array;
}

// In seconds, by page.
interface Dates {
  published: Record<number, number>;
  ends: Record<number, number>;
}

interface Kinds {
  things: Set<number>; // the products of the kind that is asked for
  named: Set<number>; // and those of a kind that any word of the query names
  isProduct: (page: number) => boolean;
  isAccessory: (page: number) => boolean;
}

interface Wish {
  text: string;
  filter: string;
  sort: string;
}

type Value = string | number;
type Row = [key: string, ...rest: any[]];
type Stem = string[]; // a word's term in each language
type Run = Stem[][]; // for each place, the stems that may stand there
type Lanes = Map<number, number[]>; // hits by lane: 4 times the coordinate, plus the rank
type Passage = [position: number, start: string, anchor: string, title: string, kinds: string, ...blocks: string[]];

interface Header {
  url: string;
  title: string;
  size: number;
  modified: string | null;
  type: string;
  language: string | null;
  fields: Record<string, Value[]>;
  translations: { lang: string; url: string }[];
  versions: { version: string; url: string }[];
}

interface Page extends Header {
  description: string;
  stemmer: string;
  passages: Passage[]; // those of one piece
}

interface Part {
  text: string;
  start: number;
  end: number;
  unspaced: boolean;
}

// A word or a phrase of a query, or what stands in for some.
interface Words {
  text: string;
  start: number;
  sign: string;
  field?: string;
  phrase?: boolean;
  prefix?: boolean;
  weight?: number;
  standsFor?: Words[];
  anyOf?: string[];
}

interface Filter {
  name: string;
  value: string;
}

interface Clause {
  required: Branch[];
  optional: Branch[];
  forbidden: Branch[];
}

type Branch = Words | Filter | Clause;

interface Slip {
  words: Words;
  start: number;
  end: number;
  better: string;
  beside?: string[];
  findsPages?: boolean;
}

interface Options {
  limit?: number;
  page?: number;
  partial?: boolean;
  mode?: string;
  filters?: string | string[];
  facets?: string | string[];
  sort?: string;
  correct?: boolean;
  prefer_lang?: string;
  some_words?: boolean;
  open_facets?: boolean;
  tabs?: boolean;
  semantic?: boolean;
}

interface Result extends Header {
  snippet: string;
  score: number;
  marks: Record<string, number[][]>;
  section: { title: string; url: string } | null;
  pinned: boolean;
  by_meaning: boolean;
  more_from_site: number;
  cached: boolean;
}

interface Answer {
  query: string;
  total: number;
  matches: number;
  page: number;
  suggestion: string | null;
  has_suggested: boolean;
  corrected: boolean;
  by_meaning: number;
  lacks_words: boolean;
  excluded: string[];
  with_some_words: number;
  preferred_language: string | null;
  results: Result[];
  facets: Record<string, { value: Value; count: number }[]>;
  ranges: Record<string, { min: number; max: number }>;
  tabs: { value: string; count: number }[];
  wishes: Wish[];
  commercial: null;
}
