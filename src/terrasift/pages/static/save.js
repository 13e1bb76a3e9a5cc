// Saving a figure whole, as SVG or PNG. A link to a file on disk would open it over the report.
"use strict";

const XLINK = "http://www.w3.org/1999/xlink";
const DOTS_PER_INCH = 300;
// A PNG's pHYs chunk for 11,811 pixels a metre, with its checksum. It follows the header.
const DENSITY = [0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 46, 35, 0, 0, 46, 35, 1, 120, 165, 63, 118];
const PNG_HEADER_BYTES = 33;

async function asPng(text, svg) {
  const picture = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await picture.decode();
  const [width, height] = ["width", "height"].map((side) => Math.round((parseFloat(svg.getAttribute(side)) / 25.4) * DOTS_PER_INCH));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(picture, 0, 0, width, height);
  const png = await new Promise((resolve) => canvas.toBlob(resolve));
  return new Blob([png.slice(0, PNG_HEADER_BYTES), new Uint8Array(DENSITY), png.slice(PNG_HEADER_BYTES)], { type: "image/png" });
}

function offer(blob, name) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name }).click();
}

async function saveFigure(svg, name, format) {
  // XML has no way to write most control characters.
  const text = new XMLSerializer().serializeToString(svg).replace(/[\x00-\x08\x0b\x0c\x0e-\x1f]/g, " ");
  offer(format === "png" ? await asPng(text, svg) : new Blob([text], { type: "image/svg+xml" }), `${name}.${format}`);
}

// A figure's template leaves out the panels that the page already holds.
for (const button of document.querySelectorAll("[data-figure] button")) {
  button.addEventListener("click", () => {
    const holder = button.closest("[data-figure]");
    const svg = holder.querySelector("template").content.firstElementChild.cloneNode(true);
    for (const place of svg.querySelectorAll("[data-from]")) {
      const panel = document.querySelector(`svg[data-panel="${place.getAttribute("data-from")}"]`);
      place.append(...panel.cloneNode(true).childNodes);
    }
    saveFigure(svg, holder.dataset.figure, button.value);
  });
}

for (const button of document.querySelectorAll("button[data-table]")) {
  button.addEventListener("click", () => offer(new Blob([button.dataset.table], { type: "text/csv" }), button.value));
}
