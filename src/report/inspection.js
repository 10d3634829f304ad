"use strict";

const { inspection, legend, marks } = report;
const signed = (number) => (number > 0 ? "+" : "") + rounded(number).replace("-", "−");
const MOST_LISTED = 50;

function showWords() {
  const [model, scan] = [report.model, report.query].map(shortName), label = inspection.pass ? "pass" : "fail";
  const reason = inspection.summary.slice(inspection.summary.indexOf(" ") + 1);
  Object.assign(byId("badge"), { textContent: label, className: `badge ${label}` });
  byId("headline").textContent = `${scan} ${inspection.pass ? "is within tolerance of" : inspection.fits ? "deviates from" : "does not fit"} ${model}`;
  byId("explanation").textContent = `${reason[0].toUpperCase()}${reason.slice(1)}.`;
  showCaptions(report, "Scan", true);
  fillList("measures", [["Tolerance", `±${rounded(inspection.tolerance)}`],
    ["Mean deviation", signed(inspection.mean)],
    ["Root mean square", rounded(inspection.rms)],
    ["95% are within", `±${rounded(inspection.p95)}`],
    ["Largest deviation", signed(inspection.max)],
    ...(inspection.fits ? [["Model's surface seen", percent(inspection.seen)], ["Noise of one point", rounded(inspection.noise)],
      ["Strays left out", inspection.strays.toLocaleString("en")]] : []),
    ["Model units per scan unit", String(inspection.scale)]]);
  fillList("files", filesOf(report, "Scan"));
  showTransform(inspection.transform);
  byId("caveat").textContent = "Lengths are in the model's units. The scan was turned and shifted, never resized. Nothing is known of surface that it does not show.";
}

function showLegend() {
  const share = 100 / legend.colours.length, bar = element("i", {});
  bar.style.background = `linear-gradient(to right, ${legend.colours.map((colour, i) => `rgb(${colour}) ${i * share}% ${(i + 1) * share}%`)})`;
  const ticks = [-legend.range, -inspection.tolerance, 0, inspection.tolerance, legend.range];
  const labels = ticks.map((tick, i) => element("span", { style: `left: ${100 * [0, 1 / 3, 1 / 2, 2 / 3, 1][i]}%` }, signed(tick)));
  byId("scale").replaceChildren("Deviation in model units: missing", element("span", { id: "deviations" }, bar, ...labels), "excess",
    element("span", {}, element("i", { className: "key unseen" }), "not seen"));
}

function showDefects() {
  const row = (tag, cells, properties = {}) => element("tr", properties, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = inspection.defects.slice(0, MOST_LISTED).map(({ centre, area, deviation }, i) => row("td",
    [String(i + 1), deviation > 0 ? "excess material" : "missing material", signed(deviation), rounded(area),
      centre.map((value) => Number(value.toPrecision(5))).join(", ")],
    { onclick: () => viewer && viewer.face(marks[i].normal) }));
  const more = inspection.defects.length - rows.length;
  byId("columns").before(element("section", { id: "defects" }, element("h2", {}, more ? `Defects: the worst ${rows.length}, without ${more} more` : "Defects"),
    element("table", {}, row("th", ["", "Kind", "Deviation", "Area", "Centre on the model"]), ...rows)));
}

byId("finding").hidden = false;
showWords();
showLegend();
if (marks.length > 0) showDefects();
draw(JSON.parse(byId("shapes-0").textContent), 0, true, marks.length > 0 ? " Click a defect's row to face it." : "", marks.slice(0, MOST_LISTED));
