// The card that tells of a chosen place, and of the site that it lies in.
// Nearer a pole than this, the global map is too pinched to look a place up in.
const POLAR_LATITUDE = 60;

// A frame of one pixel at a place. That may be on the very edge of `view`, or on a cut in its data.
function spotOf(views, view, [lon, lat]) {
  const cap = Math.abs(lat) > POLAR_LATITUDE && views.find(({ name }) => name === (lat > 0 ? "north" : "south"));
  const own = cap || views.find(({ name }) => name === sourceOf(view));
  const [x, y] = project(own, lon, lat) ?? [NaN, NaN];
  const edge = own.kind === "eqearth" ? edgeAt(y) - 2 * own.pixel : Infinity;
  const pastCut = (2 * (own.bounds[1] - own.bounds[0])) / FULL_SIDE;
  return { view: own, left: Math.max(Math.min(x, edge), -edge) + pastCut, top: y, pixel: 1e-12, width: 1, height: 1 };
}

function factOfValue(layer, value) {
  if (layer.ramp) return Number.isNaN(value) ? null : { text: quantity(value, layer.units), parts: [quantity(value, layer.units)] };
  const entry = layer.key.find((each) => each.value === value);
  if (!entry) return null;
  const [text, parts] = [`${entry.symbol ?? ""} ${entry.label}`.trim(), [symbolOf(layer, entry), entry.label]];
  return { text, entry, parts: entry.page ? [element("a", { href: entry.page }, ...parts)] : parts };
}

// What one layer draws at a spot in the site of this row, or null.
async function factOf(layer, spot, row) {
  const [value] = await valuesIn(spot, layer, [row]);
  return factOfValue(layer, value);
}

// A site has the class that the tables give it. Outlines follow the ground, so the spot may have another.
async function rowsOfCard(layer, spot, row) {
  const [title, drawn] = [layer.told || layer.title, await factOf(layer, spot, row)];
  if (!layer.bySite || row < 0) return [[title, drawn]];
  const own = factOfValue(layer, (await load(layer.bySite))[row]);
  if (!drawn || drawn.entry === own?.entry) return [[title, own]];
  const named = element("a", { href: drawn.entry.page }, `${title} ${drawn.entry.value}`);
  return [[title, own], ["At this spot", { parts: [named, " is drawn over this part of the site."] }]];
}

// `buttons` are pairs of a label and what it does.
async function cardOf(about, sites, shown, spot, buttons) {
  const { layer, row, place } = shown;
  const told = [...new Set([...about.layers.filter((each) => each.told), layer])].filter((each) => each.data || each.values);
  const facts = await Promise.all(told.map((each) => rowsOfCard(each, spot, row)));
  const isRepeat = (i) => told[i].id === "site-units" && facts.slice(0, i).some(([[, other]]) => other?.text === facts[i][0][1]?.text);
  const lines = facts.filter((_, i) => !isRepeat(i)).flat().filter(([, fact]) => fact);
  const site = row >= 0 && sites.site(row);
  const title = site ? `${about.site} ${site.name}, ${positionOf(site.lon, site.lat, about.decimals)}` : positionOf(...place, about.decimals);
  return element("div", {},
    element("strong", {}, title),
    element("dl", {}, ...lines.flatMap(([term, { parts }]) => [element("dt", {}, term), element("dd", {}, ...parts)])),
    ...buttons.map(([words, onclick]) => element("button", { type: "button", onclick }, words)));
}
