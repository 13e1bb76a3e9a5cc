// The map on a page: Leaflet moves it, its state is in the address, and its controls set that.
const MOST_PAINTED_PIXELS = 1.6e6;
const LEAST_SITES_ACROSS = 4;

async function setUp(root) {
  const part = (name) => root.querySelector(`.${name}`);
  const [about, page] = [await load("about"), JSON.parse(root.dataset.page)];
  if (about.views[0].kind === "eqearth") {
    about.views.push({ ...about.views[0], name: "far", source: about.views[0].name, title: "Global, round 180°E", lon: 180 });
  }
  const sites = about.sites && (about.sites.starts ? cellsOf : squaresOf)(about.sites);
  const layers = new Map([...page.layers, ...about.layers].map((layer) => [layer.id, layer]));
  const usual = { view: about.views[0].name, outlines: "", pick: "", site: "", like: "", mark: "", focus: "", names: about.hasNames ? "1" : "", at: "", ...page.state };
  const map = L.map(part("frame"), {
    crs: L.CRS.Simple, zoomSnap: 0, minZoom: -Infinity, scrollWheelZoom: false, attributionControl: false,
    trackResize: false, zoomAnimation: false, inertia: false, bounceAtZoomLimits: false,
  });
  const canvas = newCanvas(1, 1);
  const svg = shape("svg", { "aria-hidden": "true" });
  const overlays = [canvas, svg].map((each) => L.svgOverlay(each, [[0, 0], [1, 1]]));
  let [state, shown, view] = [usual, null, null];
  // Where each view was left, for a return to it.
  const lastAt = {};
  let readings = 0;
  let [isPainting, isDirty, isMovedByUs, turn, toldTurn] = [false, false, false, 0, 0];

  function frameOf() {
    const [{ x: width, y: height }, corner] = [map.getSize(), map.containerPointToLatLng([0, 0])];
    const pixel = 2 ** -map.getZoom();
    return { view, left: corner.lng, top: corner.lat, pixel, screenPixel: pixel, width, height };
  }
  const rowAt = (place) => (sites ? sites.finder(2 ** -map.getZoom())(...place) : -1);
  function complain(error) {
    part("details").replaceChildren(error.message);
  }

  async function repaint() {
    isDirty = true;
    if (isPainting || !shown) return;
    isPainting = true;
    root.dataset.drawn = "";
    while (isDirty) {
      isDirty = false;
      const frame = frameOf();
      const fine = Math.min(devicePixelRatio, Math.sqrt(MOST_PAINTED_PIXELS / frame.width / frame.height));
      const [width, height] = [frame.width, frame.height].map((side) => Math.max(Math.round(side * fine), 1));
      const [own, seen] = [shown, nothingSeen()];
      const drawing = [paint({ ...frame, pixel: frame.pixel / fine, width, height }, sites, own, seen), marksOf(frame, about, own, seen)];
      const [picture, marks] = (await Promise.all(drawing).catch(complain)) ?? [];
      if (!picture) break;
      Object.assign(canvas, { width, height }).getContext("2d").drawImage(picture, 0, 0);
      svg.setAttribute("viewBox", `0 0 ${frame.width} ${frame.height}`);
      svg.replaceChildren(marks);
      showKey(part("key"), own, seen, update);
      const corners = [[frame.top - frame.height * frame.pixel, frame.left], [frame.top, frame.left + frame.width * frame.pixel]];
      for (const overlay of overlays) overlay.setBounds(L.latLngBounds(corners)).addTo(map);
      await new Promise((resolve) => setTimeout(resolve));
    }
    isPainting = false;
    // A pan may end while a chosen site's details are still loading.
    if (toldTurn === turn) root.dataset.drawn = shown.layer.id;
  }

  // `at` is the centre's longitude and latitude, and the degrees of arc across, and perhaps down, that must show.
  function goTo(at) {
    const [[left, right, bottom, top], size] = [view.bounds, map.getSize()];
    const whole = Math.log2(Math.min(size.x / (right - left), size.y / (top - bottom)));
    const sharpest = [view.levels, ...about.layers.map(({ tiles }) => tiles?.[sourceOf(view)])].map((levels) => levels?.at(-1)?.width ?? 1);
    const finest = Math.min((right - left) / Math.max(...sharpest) / 16, (LEAST_SITES_ACROSS * about.sizeDeg * RADIANS) / size.x);
    const [lon, lat, across, down] = at.split(",").map(Number);
    const centre = across > 0 && Math.abs(lat) <= 90 && Number.isFinite(lon) && project(view, lon, lat);
    isMovedByUs = true;
    Object.assign(map.options, { minZoom: whole, maxZoom: Math.max(-Math.log2(finest), whole + 3) });
    if (centre) map.setView([centre[1], centre[0]], Math.log2(Math.min(size.x / across, down > 0 ? size.y / down : Infinity) / RADIANS), { reset: true });
    else map.setView([(bottom + top) / 2, (left + right) / 2], whole, { reset: true });
    isMovedByUs = false;
  }

  async function showDetails() {
    const [own, point] = [shown, shown.place && project(view, ...shown.place)];
    if (!point) return part("details").replaceChildren();
    const doing = (change) => () => (part("frame").focus({ preventScroll: true }), update(change));
    // Like ground may lie anywhere, and the card would cover some of it.
    const like = { layer: "like", like: String(own.row), pick: "", site: "", mark: "", view: about.views[0].name, at: "" };
    const buttons = [...(own.row >= 0 && about.likeness ? [["Show ground like this", doing(like)]] : []), ["Clear", doing({ site: "" })]];
    const card = await cardOf(about, sites, own, spotOf(about.views, view, own.place), buttons);
    if (own !== shown) return;
    part("details").replaceChildren(card);
    part("details").classList.toggle("left", map.latLngToContainerPoint([point[1], point[0]]).x > 0.6 * map.getSize().x);
  }

  async function show(next, isMoved) {
    const own = ++turn;
    state = next;
    root.dataset.drawn = "";
    const row = Number(state.like || NaN);
    const isLike = state.layer === "like" && about.likeness && Number.isInteger(row) && row >= 0 && row < sites.count;
    const layer = isLike ? await likenessLayer(about, sites, row) : (layers.get(state.layer) ?? layers.get(usual.layer));
    if (own !== turn) return;
    view = about.views.find(({ name }) => name === state.view) ?? about.views[0];
    if (isMoved) goTo(state.at);
    const [, focused, value] = state.focus.match(/^(.+):(\d+)$/) ?? [];
    const subject = layers.has(focused) ? [focused, Number(value)] : page.subject;
    const over = [...new Set([...state.outlines.split(","), focused])].map((id) => layers.get(id)).filter(Boolean);
    const [, lon, lat, text] = state.mark.match(/^([-\d.]+),([-\d.]+),(.+)$/) ?? [];
    readOut(null);
    const [place, picked] = [readPosition(state.site)?.place, layer.key?.find(({ value }) => String(value) === state.pick)];
    shown = {
      layer, place,
      pick: picked ? picked.value : null,
      outlines: over.filter((each) => each.outline),
      lines: [...new Set([layer, ...over])].filter((each) => each.lines),
      row: place ? rowAt(place) : -1,
      pins: isLike ? [] : page.pins,
      marks: text ? [{ lon: Number(lon), lat: Number(lat), text: text.slice(0, 40), colour: SUBJECT, ink: INK }] : [],
      subject,
      hasNames: about.hasNames && state.names,
    };
    part("layer").querySelector("[value=like]")?.remove();
    if (isLike) part("layer").append(element("option", { value: "like" }, layer.title));
    part("layer").value = layer.id;
    part("view").value = view.name;
    for (const box of root.querySelectorAll("[type=checkbox]")) box.checked = box.value === "names" ? state.names : over.includes(layers.get(box.value));
    part("projection").textContent = view.caption;
    await showDetails();
    toldTurn = Math.max(toldTurn, own);
    repaint();
  }

  function addressOf(next) {
    const changed = Object.entries(next).filter(([key, value]) => value !== usual[key]);
    return `#map${changed.map(([key, value]) => `&${key}=${encodeURIComponent(value).replaceAll("%2C", ",")}`).join("")}`;
  }
  function update(change) {
    const next = { ...state, ...change };
    if (addressOf(next) !== location.hash) history.pushState(next, "", addressOf(next));
    show(next, "at" in change).catch(complain);
  }
  // Where the map with its key is taller than the screen, it is the ground that must show.
  function reveal() {
    root.scrollIntoView({ block: root.offsetHeight < 0.9 * innerHeight ? "nearest" : "start" });
  }
  // The state follows any section's name. Back finds the map, and the page, as they were.
  async function fromAddress() {
    const [section, ...given] = location.hash.split("&");
    const values = new URLSearchParams(given.join("&"));
    const stated = Object.fromEntries(Object.entries(usual).map(([key, value]) => [key, values.get(key) ?? value]));
    const next = given.length ? stated : (history.state ?? state);
    const isLink = section === "#map" && given.length && !history.state;
    history.replaceState(next, "");
    await show(next, true).catch(complain);
    if (isLink) reveal();
  }

  const placeAt = ({ lat, lng }) => unproject(view, lng, lat);
  const written = (place) => place.map((angle) => angle.toFixed(about.decimals + 2)).join();
  function choose(latlng) {
    const place = placeAt(latlng);
    update({ site: place ? written(place) : "" });
  }
  async function readOut(latlng) {
    const [own, place] = [++readings, latlng && placeAt(latlng)];
    const fact = place && (shown.layer.data || shown.layer.values) && (await factOf(shown.layer, spotOf(about.views, view, place), rowAt(place)));
    if (own === readings) part("readout").textContent = place ? `${positionOf(...place, about.decimals + 1)}${fact ? ` · ${fact.text}` : ""}` : "";
  }
  async function search(text) {
    const listed = (about.sites?.names ?? []).map((name, row) => [name, about.sites.lon[row], about.sites.lat[row], 0]);
    const { place, km, label, said, others } = lookUp(text, [...listed, ...(about.hasNames ? await load("names") : [])], about.decimals + 1);
    const nearest = place && about.views.find(({ name }) => name === (place[1] > 65 ? "north" : place[1] < -65 ? "south" : about.views[0].name));
    const holder = place && [nearest, ...about.views].find((each) => each && project(each, ...place));
    const offers = others.map((other) => element("button", { type: "button", onclick: () => search(other).catch(complain) }, other));
    part("found").replaceChildren(said, place && !holder ? " That is off this map." : "", offers.length ? " Or did you mean: " : "", ...offers);
    if (!holder) return;
    const across = Math.max(15 * about.sizeDeg, (2.5 * km) / about.radiusKm / RADIANS || 0);
    update({ view: holder.name, site: written(place), mark: label ? `${written(place)},${label}` : "", focus: "", at: `${written(place)},${across.toPrecision(4)}` });
  }
  function fillScreen(isFull) {
    root.classList.toggle("full", isFull);
    part("enlarge").textContent = isFull ? "Leave full screen" : "Full screen";
  }

  map.on("move", repaint);
  // In print, the last picture is scaled to the page.
  new ResizeObserver(() => {
    if (!view || matchMedia("print").matches || !(part("frame").clientWidth && part("frame").clientHeight)) return;
    isMovedByUs = true;
    map.invalidateSize();
    goTo(state.at);
  }).observe(part("frame"));
  map.on("moveend", () => {
    if (isMovedByUs || !shown) return;
    // The centre is kept on the map, as near as can be to where it was taken.
    const [{ lng, lat }, [left, right, bottom, top]] = [map.getCenter(), view.bounds];
    const toward = (share) => ({ lng: lng + share * ((left + right) / 2 - lng), lat: lat + share * ((bottom + top) / 2 - lat) });
    const inside = firstWhere(1e6, (step) => placeAt(toward(step / 1e6)));
    const place = placeAt(toward(inside / 1e6));
    const sides = [map.getSize().x, map.getSize().y].map((side) => ((side * 2 ** -map.getZoom()) / RADIANS).toPrecision(5));
    state = { ...state, at: `${written(place)},${sides}` };
    history.replaceState(state, "", addressOf(state));
    if (inside) goTo(state.at);
    readOut(null);
  });
  map.on("click", (event) => event.originalEvent.target.closest("a.pin") || choose(event.latlng));
  map.on("mousemove", (event) => shown && readOut(event.latlng));
  map.on("mouseout", () => readOut(null));
  map.on("keydown", ({ originalEvent: { key, target } }) => key === "Enter" && target === part("frame") && choose(map.getCenter()));
  // Until the map is chosen, the wheel is left to scroll the page.
  map.on("focus", () => map.scrollWheelZoom.enable());
  map.on("blur", () => map.scrollWheelZoom.disable());
  addEventListener("popstate", fromAddress);
  addEventListener("click", ({ target }) => target.closest("a[href^='#map&']") && reveal());

  const groups = new Map();
  for (const { id, title, group, outline, lines } of layers.values()) {
    if (!group) continue;
    if (!groups.has(group)) groups.set(group, part("layer").appendChild(element("optgroup", { label: group })));
    groups.get(group).append(element("option", { value: id }, title));
    if (outline || lines) part("over").append(element("label", {}, element("input", { type: "checkbox", value: id }), " ", title));
  }
  if (about.hasNames) part("over").append(element("label", {}, element("input", { type: "checkbox", value: "names" }), " Names"));
  part("over").hidden = !part("over").querySelector("input");
  part("view").parentElement.hidden = about.views.length < 2;
  part("view").append(...about.views.map(({ name, title }) => element("option", { value: name }, title)));
  part("layer").onchange = ({ target }) => {
    // An image is looked at to check what was drawn, so that stays as outlines.
    const { layer, pick, outlines } = shown;
    const isKept = layers.get(target.value)?.tiles && layer.outline && !outlines.length;
    const kept = !isKept ? {} : pick === null ? { outlines: layer.id } : { focus: `${layer.id}:${pick}` };
    update({ layer: target.value, pick: "", like: "", ...kept });
  };
  part("view").onchange = ({ target }) => {
    lastAt[view.name] = state.at;
    update({ view: target.value, at: lastAt[target.value] ?? "" });
  };
  part("over").onchange = () => {
    const ids = [...root.querySelectorAll("[type=checkbox]:checked")].map((box) => box.value);
    update({ focus: "", outlines: ids.filter((id) => id !== "names").join(), names: ids.includes("names") ? "1" : "" });
  };
  part("reset").onclick = () => (part("found").replaceChildren(), update(usual));
  part("enlarge").onclick = () => fillScreen(!root.classList.contains("full"));
  addEventListener("keydown", ({ key }) => key === "Escape" && fillScreen(false));
  part("search").onsubmit = (event) => (event.preventDefault(), search(event.target.elements[0].value).catch(complain));
  part("search").addEventListener("focusin", async () => {
    const names = about.hasNames ? await load("names") : [];
    root.querySelector("datalist").append(...names.slice(0, 5000).map(([value]) => element("option", { value })));
  }, { once: true });
  for (const button of root.querySelectorAll(".save button")) {
    button.onclick = async () => saveFigure(await figureOf(frameOf(), about, sites, shown), `map-${shown.layer.id}`, button.value);
  }
  await fromAddress();
}

for (const root of document.querySelectorAll(".map")) {
  setUp(root).catch((error) => root.querySelector(".details").replaceChildren(error.message));
}
