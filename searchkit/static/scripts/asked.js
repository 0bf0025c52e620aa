/* Reads the results page's options from its address, and makes the links that change them. */

function fromAddress() {
  const options = new URLSearchParams(location.search);
  // A form cannot join two inputs into one value.
  const span = ["from", "to"].map((end) => (options.get(end) ? Number(options.get(end)) : "")).join("..");
  if (options.get("range") && span !== "..") options.append("f", `${options.get("range")}:${span}`);
  if (options.get("browse") === "on" && !options.get("q")?.trim()) options.set("q", "*");
  const isOption = (/** @type {string[]} */ [name, value]) => value.trim() && !["range", "from", "to", "browse"].includes(name);
  return new URLSearchParams([...options].filter(isOption));
}

export const asked = fromAddress();
export const filters = [...new Set(asked.getAll("f"))];

/** Gives the options with some changed, from the first page.
 * @param {Record<string, Value | string[]>} changes */
export function changed(changes) {
  const options = new URLSearchParams(asked);
  for (const [name, values] of Object.entries({ page: "", ...changes })) {
    options.delete(name);
    for (const value of [values].flat()) if (value) options.append(name, String(value));
  }
  return options;
}

/** @param {Record<string, Value | string[]>} changes */
export const linkTo = (changes) => `?${changed(changes)}`;

/** @param {string} name */
export const chosenIn = (name) => filters.filter((choice) => choice.toLowerCase().startsWith(`${name}:`));

/** @param {string[]} gone */
export const filtersWithout = (gone) => filters.filter((choice) => !gone.includes(choice));
