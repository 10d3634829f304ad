"use strict";

/** @returns {string} */
function labelOf(item) {
  if (item.match) return item.match.verdict;
  if (item.candidate) return item.candidate.verified ? "verified" : "similar";
  return "no match";
}

/** @returns {[string, string]} the headline and the sentences under it */
function wordsFor(item) {
  const model = shortName(item.model), query = shortName(item.query), { match, candidate } = item;
  if (candidate) {
    const fit = candidate.transform ? `${percent(candidate.explained)} of the scan lies on the model.` : "";
    return candidate.verified ? [`${query} shows ${model}`, fit]
      : [`${query} resembles ${model}`, `${fit} That does not show it to be this very model.`];
  }
  if (!match) return [`Nothing was found for ${query}`, "No model in the catalogue matches it."];
  const shares = `${percent(match.query_coverage)} of its surface is ${percent(match.model_coverage)} of the model's${match.deformed ? ", once the deformation is allowed for" : ""}.`;
  const changes = `What was done to it: ${match.changes.join(", ")}.`;
  const identical = match.changes[0] === "identical bytes";
  const count = match.regions.length;
  const pieces = count < 2 ? "" : match.changes.includes("repeated") ? `, ${count} times` : `, in ${count} pieces`;
  const partly = {
    same: match.deformed ? `${query} is a deformed ${model}` : match.changes.includes("modified") ? `${query} is a modified ${model}` : `${query} is the whole of ${model}`,
    contains: `${query} holds the whole of ${model}`,
    piece: `${query} is a part of ${model}`,
    overlap: `${query} shares a distinctive part with ${model}`,
  }[match.relation] + pieces;
  return {
    copy: [`${query} is a copy of ${model}`, identical ? "The two files are identical, byte for byte." : `${shares} ${changes}`],
    partial: [partly, `${shares} ${changes}`],
    different: [`${query} is not a copy of ${model}`, "They share no more than unrelated models can. The closest alignment found is shown."],
    inconclusive: [`Shape alone cannot tell whether ${query} copies ${model}`, `The reason: ${match.summary.replace("inconclusive: ", "")}.`],
  }[match.verdict];
}

/** @returns {[string, string][]} */
function measuresOf({ match, candidate }) {
  if (candidate && candidate.transform) {
    return [["Scan that lies on the model", percent(candidate.explained)],
      ["Model's near side not in the scan", percent(candidate.missing)],
      ["Typical distance", `${rounded(100 * candidate.residual)}% of the scan's radius`],
      ["Fit", `${candidate.fit.toFixed(2)} of 1`]];
  }
  if (!match) return [];
  const named = (word, name) => (name ? ` in the ${word}'s object "${name}"` : "");
  const regions = match.regions.map((region, i) => [`Region ${i + 1}`,
    `${percent(region.query_coverage)} of the query${named("query", region.query_part)}, ` +
    `${percent(region.model_coverage)} of the model${named("model", region.model_part)}`]);
  return [["Chance for unrelated models", match.chance < 1e-9 ? "under 1 in a billion" : `1 in ${Number(rounded(1 / match.chance)).toLocaleString("en")}`],
    ["Query's surface on the model", percent(match.query_coverage)],
    ["Model's surface on the query", percent(match.model_coverage)],
    ["Typical distance where shared", `${(100 * match.residual).toFixed(3)}% of the radius`],
    ["Counted as shared up to", `${(100 * match.tolerance).toFixed(1)}% of the radius`],
    ["Size against the model", `${rounded(match.scale)} : 1`],
    ["Mirrored", match.mirrored ? "yes" : "no"],
    ["Stretched", match.stretch.every((factor) => factor === 1) ? "no" : match.stretch.map(rounded).join(" × ")], ...regions];
}

let shown = 0;

function showPicture(item, index) {
  const data = byId(`shapes-${index}`);
  if (!data) return addEventListener("load", () => shown === index && showPicture(item, index));
  const shapes = JSON.parse(data.textContent);
  byId("picture").hidden = !shapes;
  if (!shapes) return;
  byId("scale").hidden = Boolean(shapes.model.colours);
  byId("places").hidden = !shapes.model.colours;
  byId("legend-middle").textContent = rounded(item.legend / 2);
  byId("legend-end").textContent = `${rounded(item.legend)} or more`;
  draw(shapes, index, item.posed, item.match && item.match.regions.length > 1 ? " The colours count all regions; the largest one sets the pose." : "");
}

function show(index) {
  const item = report.items[index], [headline, explanation] = wordsFor(item), queryWord = item.candidate ? "Scan" : "Query";
  shown = index;
  byId("finding").hidden = false;
  Object.assign(byId("badge"), { textContent: labelOf(item), className: `badge ${labelOf(item)}` });
  byId("headline").textContent = headline;
  byId("explanation").textContent = item.failure ? `${explanation} It cannot be drawn: ${item.failure}` : explanation;
  showCaptions(item, queryWord, item.posed);
  fillList("measures", measuresOf(item));
  fillList("files", filesOf(item, queryWord));
  showTransform((item.match || item.candidate || {}).transform);
  byId("caveat").textContent = item.match
    ? "This report compares shapes. It does not show who made either file, which came first, or whether its use was allowed. Anyone with files of these hashes can repeat the comparison with pcl_copydetect."
    : "";
  document.querySelectorAll(".row").forEach((row, i) => row.setAttribute("aria-current", i === index));
  showPicture(item, index);
}

/** One section for each heading. */
function buildList() {
  const sections = [];
  report.items.forEach((item, index) => {
    if (index === 0 || item.heading !== report.items[index - 1].heading) sections.push(element("section", {}, element("h3", { title: item.heading }, item.heading)));
    const thumbnails = [item.model, item.query].filter((side) => side.thumbnail)
      .map((side) => element("img", { loading: "lazy", alt: "", src: `data:image/png;base64,${side.thumbnail}` }));
    const named = item.heading === item.model.name || !item.model.name ? item.query : item.model;
    const text = element("span", {}, element("span", { className: "name" }, shortName(named)), element("span", { className: `badge ${labelOf(item)}` }, labelOf(item)));
    sections.at(-1).append(element("button", { className: "row", title: named.name, onclick: () => show(index) }, ...thumbnails, text));
  });
  for (const section of sections) byId("rows").append(section);
  byId("filter").oninput = ({ target }) => {
    for (const section of sections) section.hidden = !section.textContent.toLowerCase().includes(target.value.toLowerCase());
  };
  byId("list").hidden = false;
}

document.querySelector("#ramp i").style.background = `linear-gradient(to right, ${RAMP.map((colour) => `rgb(${colour})`)})`;
if (report.items.length > 1) buildList();
if (report.items.length > 0) show(0);
else byId("layout").append(element("main", {}, element("h1", {}, "Nothing was found")));
