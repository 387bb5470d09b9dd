// Shows the table of sites.
"use strict";

(() => {
const byId = (id) => document.getElementById(id);
function element(parent, tag, text, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function showSites(column, descending) {
  const { Columns: columns, Rows: rows } = data.sites;
  const used = columns.map((_, i) => i).filter((i) => rows?.some((row) => row[i]));
  const align = (i) => (columns[i].Right ? "number" : "");
  const head = byId("sites").tHead.rows[0], body = byId("sites").tBodies[0];
  head.replaceChildren();
  body.replaceChildren();
  for (const i of used) {
    const cell = element(head, "th", "", align(i));
    if (i === column) cell.ariaSort = descending ? "descending" : "ascending";
    element(cell, "button", columns[i].Title).onclick = () => showSites(i, i === column ? !descending : columns[i].Right);
  }
  const compare = (a, b) =>
    columns[column].Right ? data.order[a][column] - data.order[b][column] : rows[a][column].localeCompare(rows[b][column]);
  for (const r of data.order.map((_, i) => i).sort((a, b) => (descending ? compare(b, a) : compare(a, b)))) {
    const line = element(body, "tr", "");
    for (const i of used) element(line, "td", rows[r][i], align(i));
  }
}

showSites(3, true);
})();
