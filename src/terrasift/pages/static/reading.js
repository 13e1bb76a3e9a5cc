// @ts-check
// What every page does for its reader: the menu follows, links open what is folded, and text is copied.
"use strict";

/** @param {Element | null} target */
function unfold(target) {
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
}

function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.closest("details:not([open])")) return;
  unfold(target);
  target.scrollIntoView();
}

function markSection() {
  const links = [...document.querySelectorAll("nav a[href^='#']")];
  const topOf = (/** @type {Element} */ link) => document.getElementById(link.getAttribute("href")?.slice(1) ?? "")?.getBoundingClientRect().top ?? Infinity;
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

addEventListener("hashchange", unfoldTarget);
addEventListener("scroll", markSection, { passive: true });
unfoldTarget();
markSection();
