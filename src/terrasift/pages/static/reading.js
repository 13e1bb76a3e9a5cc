// @ts-check
// What every page does for its reader: the menu follows, links keep the map's view and open what is
// folded, print leaves nothing out, and text is copied.
"use strict";

// A longer word, as a user's own name may be, is broken rather than let widen its table.
const LONGEST_WORD = 18;

/** @param {Element | null} target */
function unfold(target) {
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
}

// An address is a section's name, and after an ampersand any state of the map.
const sectionOf = (/** @type {string} */ hash) => document.getElementById(hash.slice(1).split("&")[0]);
const mapState = () => location.hash.split("&").slice(1).join("&");

function goToSection() {
  const target = sectionOf(location.hash);
  const isBeyondBrowser = target?.closest("details:not([open])") || (mapState() && target?.id !== "map");
  if (!target || !isBeyondBrowser) return;
  unfold(target);
  target.scrollIntoView();
}

/**
 * A link to a section keeps this map's state. The overview's goes to other pages, and comes back.
 * @param {string} href
 */
function keepingView(href) {
  const [, page = "", section = ""] = href.match(/^([\w-]+\.html)?(#[^&]*)?$/) ?? [];
  const isOverview = /\/(index\.html)?$/.test(location.pathname);
  const kept = !page || isOverview ? mapState() : new URLSearchParams(location.search).get("overview");
  if (!kept || !(page || section)) return href;
  if (!page || page === "index.html") return `${page}${section || "#top"}&${kept}`;
  return `${page}?overview=${encodeURIComponent(kept)}${section}`;
}

/** @param {Event} event */
function updateLink({ target, type }) {
  const link = target instanceof Element && target.closest("a[href]");
  if (!link) return;
  const href = link.getAttribute("data-href") ?? link.getAttribute("href") ?? "";
  link.setAttribute("data-href", href);
  link.setAttribute("href", keepingView(href));
  if (type === "click" && link.getAttribute("href") === location.hash) goToSection();
}

function unfoldForPrint() {
  const folded = /** @type {HTMLDetailsElement[]} */ ([...document.querySelectorAll("details:not([open])")]);
  for (const fold of folded) fold.open = true;
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
}

function markSection() {
  const links = [...document.querySelectorAll("nav a[href^='#']")];
  const topOf = (/** @type {Element} */ link) => sectionOf(link.getAttribute("href") ?? "")?.getBoundingClientRect().top ?? Infinity;
  const reached = links.filter((link) => topOf(link) < innerHeight / 3).pop();
  for (const link of links) link.setAttribute("aria-current", link === reached ? "location" : "false");
}

for (const button of document.querySelectorAll("button[data-copy]")) {
  button.addEventListener("click", async () => {
    const text = /** @type {HTMLElement} */ (document.getElementById(button.getAttribute("data-copy") ?? ""));
    getSelection()?.selectAllChildren(text);
    const copying = navigator.clipboard?.writeText(text.innerText) ?? Promise.reject();
    button.textContent = await copying.then(() => "Copied", () => "Selected: now copy it");
  });
}

for (const cell of document.querySelectorAll("th, td")) {
  if (cell.textContent?.split(/\s/).some((word) => word.length > LONGEST_WORD)) cell.classList.add("breaks");
}

for (const type of ["pointerdown", "click"]) addEventListener(type, updateLink, true);
addEventListener("beforeprint", unfoldForPrint);
addEventListener("hashchange", goToSection);
addEventListener("scroll", markSection, { passive: true });
if (!history.state) goToSection();
markSection();
