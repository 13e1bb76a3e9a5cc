// @ts-check
// Finding a place from what a geologist types: a name as it is spoken, or coordinates.

/** @typedef {[name: string, lon: number, lat: number, km: number, kind?: string]} Named */

// The gazetteer's kinds of feature, by the everyday words for them.
const SPOKEN_KINDS = new Map(Object.entries({
  crater: ["crater"], basin: ["planitia", "crater"], plain: ["planitia", "planum", "vastitas"], plateau: ["planum"],
  mount: ["mons"], mt: ["mons"], mountain: ["mons"], volcano: ["mons", "tholus", "patera"],
  valley: ["vallis"], canyon: ["chasma", "vallis"], highland: ["terra"], sea: ["mare"],
}));

/** @param {string} text */
const plainWords = (text) => text.normalize("NFD").replace(/\p{M}|['’]/gu, "").toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean);

/**
 * The features that some words could mean, the likeliest first. `names` are in order of prominence.
 * @param {Named[]} names
 * @param {string} text
 * @returns {Named[]}
 */
function namedBy(names, text) {
  const typed = plainWords(text);
  const kindsOf = (/** @type {string} */ word) => SPOKEN_KINDS.get(word.replace(/s$/, "")) ?? [];
  const proper = typed.filter((word) => word !== "the" && !kindsOf(word).length);
  const [whole, core, kinds] = [typed.join(" "), proper.join(" "), typed.flatMap(kindsOf)];
  const rankOf = (/** @type {Named} */ [name, , , , kind = ""]) => {
    const own = plainWords(name).join(" ");
    const opens = Boolean(core) && `${own} `.startsWith(`${core} `);
    // An albedo feature bears the bare name of the landform that is nearly always meant.
    const tests = [own === whole && kind !== "albedo", opens && kinds.includes(kind), opens && kind !== "albedo", opens,
      own.startsWith(core || whole), own.includes(core || whole)];
    return whole ? tests.indexOf(true) : -1;
  };
  const ranked = names.map((each) => ({ each, rank: rankOf(each) })).filter(({ rank }) => rank >= 0);
  return ranked.sort((a, b) => a.rank - b.rank).map(({ each }) => each);
}

/**
 * A longitude and latitude, in degrees with or without minutes and seconds. With no letters to say
 * which is which, the longitude is first unless it cannot be, and `other` is the other reading.
 * @param {string} text
 * @returns {{place: number[], other: number[] | null} | null}
 */
function readPosition(text) {
  const clean = text.toUpperCase().replaceAll("−", "-").replace(/[º˚]/g, "°").replace(/[′’]/g, "'").replace(/[″”]|''/g, '"')
    .replace(/[()[\]{}]/g, " ").trim();
  const number = "\\d+(?:\\.\\d*)?";
  const marked = `(${number})\\s*°?(?:\\s*(${number})\\s*')?(?:\\s*(${number})\\s*")?`;
  const spaced = `(\\d+)[\\s:°]+(${number})(?:[\\s:]+(${number}))?(?=\\s*[NSEW])`;
  const moved = clean.replace(/^([NSEW])\s*(.+?)[\s,;]*([NSEW])\s*(.+)$/, "$2$1 $4$3");
  const found = [marked, spaced].map((size) => {
    const angle = `([-+]?)${size}\\s*([NSEW]?)`;
    return moved.match(`^${angle}(?:[\\s,;]+|(?<=[NSEW]))${angle}$`);
  }).find(Boolean);
  if (!found) return null;
  const [first, second] = [1, 6].map((i) => {
    const [degrees, minutes, seconds] = found.slice(i + 1, i + 4).map((part) => Number(part ?? 0));
    const size = minutes < 60 && seconds < 60 ? degrees + minutes / 60 + seconds / 3600 : NaN;
    return found[i] === "-" || /[SW]/.test(found[i + 4]) ? -size : size;
  });
  const isLatitudeFirst = /[NS]/.test(found[5]) || /[EW]/.test(found[10]);
  const isLongitudeFirst = /[EW]/.test(found[5]) || /[NS]/.test(found[10]);
  const readings = [...(isLatitudeFirst ? [] : [[first, second]]), ...(isLongitudeFirst ? [] : [[second, first]])];
  const [place, other = null] = readings.filter(([lon, lat]) => Math.abs(lat) <= 90 && Math.abs(lon) <= 360)
    .map(([lon, lat]) => [(lon + 360) % 360, lat]);
  return place ? { place, other } : null;
}

/**
 * What a search found: the place, its width and label, what to say, and other things that it may mean.
 * @param {string} text
 * @param {Named[]} names
 * @param {number} decimals
 * @returns {{place?: number[], km?: number, label?: string, said: string, others: string[]}}
 */
function lookUp(text, names, decimals) {
  const shown = (/** @type {number[]} */ [lon, lat]) => positionOf(lon, lat, decimals);
  const read = readPosition(text);
  if (read) {
    const said = `Read as ${shown(read.place)}${read.other ? ", with the longitude first" : ""}.`;
    return { place: read.place, said, others: read.other ? [shown(read.other)] : [] };
  }
  const [best, ...rest] = namedBy(names, text);
  if (!best) return { said: `No name holds “${text}”. Give a name, or coordinates such as 18.6N 226.2E.`, others: [] };
  const [label, lon, lat, km, kind] = best;
  const size = km ? `, ${quantity(km, " km")} across` : "";
  const said = `Found ${kind === "crater" && !/crater$/i.test(label) ? `${label} crater` : label}${size}, at ${shown([lon, lat])}.`;
  return { place: [lon, lat], km, label, said, others: rest.filter((each) => each[4] !== "albedo").slice(0, 3).map(([name]) => name) };
}
