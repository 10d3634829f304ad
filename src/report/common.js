"use strict";

// File names are set as text, never as markup.
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const shortName = (side) => side.name.split("/").pop();
const percent = (share) => `${Math.round(100 * share)}%`;
const rounded = (number) => Number(number.toPrecision(3)).toString();

/** @param {string} tag @param {object} properties @param {...(Node|string)} children @returns {HTMLElement} */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @returns {[string, string, string?][]} */
function filesOf(item, queryWord) {
  return [["Model", item.model], [queryWord, item.query]].filter(([, side]) => side.name).flatMap(([word, side]) => [
    [word, side.name],
    ["SHA-256", side.sha256 || "not known", "hash"],
    ["Content", side.triangles ? `${side.triangles.toLocaleString("en")} triangles` : `${(side.points || 0).toLocaleString("en")} points`]]);
}

function fillList(id, rows) {
  byId(id).replaceChildren(...rows.flatMap(([term, value, className = ""]) => [element("dt", {}, term), element("dd", { className }, value)]));
}

function showCaptions(item, queryWord, posed) {
  byId("model-caption").textContent = `Model: ${shortName(item.model)}`;
  byId("query-caption").textContent = `${queryWord}${posed ? ", aligned" : ""}: ${shortName(item.query)}`;
  byId("overlay-caption").textContent = posed ? "Overlaid" : "Not fitted";
  byId("query-key").textContent = queryWord.toLowerCase();
}

function showTransform(transform) {
  byId("pose").hidden = !transform;
  byId("transform").textContent = (transform || []).map((number, i) => number.toPrecision(10).padStart(18) + (i % 4 === 3 ? "\n" : "")).join("");
}

let viewer = null;

function draw(shapes, index, posed, hint, marks = []) {
  byId("hint").textContent = `Drag to turn, scroll to zoom.${hint}${shapes.model.simplified || shapes.query.simplified ? " The drawing is simplified." : ""}`;
  try {
    viewer = viewer || new Viewer(byId("canvas"));
    viewer.show(shapes, posed, marks);
    document.body.dataset.drawn = index;
  } catch (error) {
    byId("hint").textContent = "This browser cannot draw in 3D (WebGL is off)";
  }
}

document.title = byId("title").textContent = report.title;
byId("version").textContent = `pcl_copydetect ${report.version}`;
