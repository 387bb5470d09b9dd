// Fills the panel with what the page knows of a selection: its source, its figures, and copies of the entries that concern it.
// Names and source come from the traced program, so they are only ever set as text.
"use strict";

/**
 * A line of the program; places.go says more.
 * @typedef {{name: string, whole: string, where: string, file: string, path: string, line: number, first: number, last: number,
 *   missing?: string, pragma?: string}} Place
 */

/**
 * What the user has chosen.
 * @typedef {object} Choice
 * @property {string[]} sites ids of places
 * @property {string[]} [also] this and the next few are those of profile.Subject
 * @property {string} [kind]
 * @property {string[]} [callers]
 * @property {string} [variable]
 * @property {string[]} [arrays]
 * @property {string} [moment]
 * @property {string} [gap]
 * @property {string} [range]
 * @property {string} [loop] the id of the loop that a finding names
 * @property {HTMLElement} [entry] the finding or the row that was chosen
 */

const panel = (() => {
  const { places } = data.source;
  const [root, title, source, facts] = ["panel", "panel-title", "panel-source", "panel-facts"].map((id) => document.getElementById(id));
  /** @type {WeakMap<Element, HTMLElement>} The entry of the page that each copy in the panel stands for. */
  const originals = new WeakMap();

  /** @type {(parent: Element, tag: string, text?: string, className?: string) => HTMLElement} */
  const add = (parent, tag, text = "", className = "") =>
    parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));

  /** @param {string} id */
  const labelOf = (id) => (places[id] ? `${places[id].name} ${places[id].where}`.trim() : "A site that is not in the tables");

  /**
   * @param {Element} parent
   * @param {string} id
   * @param {[number, number]} [around] at most so many lines before and after
   */
  function addSource(parent, id, [before, after] = [Infinity, Infinity]) {
    const place = places[id];
    if (!place) return void add(parent, "p", "A report with --top 0 has all sites.", "hint");
    const at = place.file && place.line ? `${place.file}:${place.line}` : place.where;
    if (place.missing) {
      add(parent, "p", place.missing);
    } else {
      const listing = add(parent, "pre", "", "source");
      for (let n = Math.max(place.first, place.line - before); n <= Math.min(place.last, place.line + after); n++) {
        add(listing, n === place.line ? "mark" : "span", data.source.files[place.path][n]).dataset.line = String(n);
      }
    }
    add(parent, "p", place.whole ? `${at}, in ${place.whole}` : at, "hint").title = place.path;
  }

  /**
   * Shows the source of the first of some places, with a button for each of the others.
   * @param {[id: string, label: string][]} all
   */
  function addSources(all) {
    if (!all.length) return;
    add(source, "h3", "Source");
    const choices = add(source, "p", "", "places"), shown = add(source, "div");
    const buttons = all.map(([id, label]) => {
      const button = add(choices, "button", label, "link");
      button.onclick = () => {
        for (const other of buttons) other.ariaPressed = String(other === button);
        shown.replaceChildren();
        addSource(shown, id);
      };
      return button;
    });
    buttons[0].onclick(null);
    choices.hidden = all.length === 1;
  }

  /** @param {HTMLTableRowElement} row */
  function addFigures(row) {
    const list = add(facts, "dl"), titles = row.closest("table").rows[0].cells;
    for (const cell of [...row.cells].slice(1).filter((cell) => cell.textContent && !cell.querySelector("[data-place]"))) {
      addFigure(list, titles[cell.cellIndex].textContent, cell.textContent);
    }
  }

  /** @type {(list: Element, name: string, value: string) => void} */
  function addFigure(list, name, value) {
    const pair = add(list, "div");
    add(pair, "dt", name);
    add(pair, "dd", value);
  }

  /**
   * A call has no figures of its own, so these are the sums of the table's paths through it.
   * @param {HTMLTableRowElement[]} paths
   */
  function addSums(paths) {
    add(facts, "h3", "Offloaded through this call");
    const list = add(facts, "dl"), titles = [...paths[0].closest("table").rows[0].cells].map((cell) => cell.textContent);
    /** @param {string} title */
    const sum = (title) => paths.reduce((n, row) => n + Number(row.cells[titles.indexOf(title)]?.dataset.value ?? 0), 0);
    addFigure(list, "paths in the table", timelineText.count(paths.length));
    addFigure(list, "count", timelineText.count(sum("count")));
    addFigure(list, "time", (paths.some((row) => row.cells[titles.indexOf("time")]?.textContent.startsWith("≥")) ? "≥ " : "") + timelineText.duration(sum("time")));
  }

  /**
   * @param {Element} parent
   * @param {HTMLElement} entry
   */
  function addCopy(parent, entry) {
    const copy = parent.appendChild(/** @type {HTMLElement} */ (entry.cloneNode(true)));
    for (const name of ["hidden", "class", "aria-current"]) copy.removeAttribute(name);
    originals.set(copy, entry);
    return copy;
  }

  /**
   * @param {Element} sheet
   * @param {HTMLElement[]} rows
   */
  function addRows(sheet, rows) {
    const most = 20;
    add(facts, "h3", sheet.querySelector("h2").textContent);
    const table = /** @type {HTMLTableElement} */ (add(add(facts, "div", "", "scroll"), "table"));
    const titles = table.createTHead().insertRow(), body = table.createTBody();
    for (const cell of sheet.querySelectorAll("th")) add(titles, "th", cell.textContent, cell.className);
    for (const row of rows.slice(0, most)) addCopy(body, row);
    for (const { cellIndex } of [...titles.cells].reverse()) {
      const saysNothing = [...body.rows].every((row) => ["", sheet.id === "callers" && title.textContent].includes(row.cells[cellIndex].textContent));
      if (saysNothing) for (const row of table.rows) row.deleteCell(cellIndex);
    }
    if (rows.length > most) add(facts, "p", `${rows.length - most} more are marked in the page's table.`, "hint");
  }

  /**
   * @param {Choice} choice
   * @param {HTMLElement[]} related the page's findings and rows that concern it
   */
  function show(choice, related) {
    const { entry, sites, also = [], callers = [], loop } = choice;
    const named = entry?.matches("#findings li, #arrays tr") && (entry.querySelector("strong") ?? entry.querySelector(".select"));
    title.textContent = named ? named.textContent : choice.variable || choice.range || sites.map(labelOf).join(" → ");
    source.replaceChildren();
    facts.replaceChildren();
    /** @type {(id: string, role?: string) => [string, string]} */
    const labelled = (id, role = "") => [id, role + labelOf(id)];
    const pragmas = sites.length === 1 && places[sites[0]]?.pragma ? [labelled(places[sites[0]].pragma, "its pragma: ")] : [];
    addSources([...[...new Set([...sites, ...also])].map((id) => labelled(id)), ...pragmas, ...callers.map((id) => labelled(id, "← "))]);

    // One site's rows are its figures. Those of several sites stay a table.
    const isOneSite = sites.length === 1 && !choice.variable && !entry?.matches("#callers tr, #gaps tr, #variables tr, #arrays tr");
    const own = related.filter((row) => (isOneSite ? row.matches("#sites tr, #mpi tr") : row === entry && row.matches("tr")));
    if (own.length) add(facts, "h3", "Figures");
    for (const row of own) addFigures(/** @type {HTMLTableRowElement} */ (row));
    const paths = related.filter((row) => isOneSite && row.dataset.callers?.split(" ").includes(sites[0]));
    if (paths.length) addSums(/** @type {HTMLTableRowElement[]} */ (paths));
    if (loop && !sites.includes(loop)) {
      add(facts, "h3", "The loop that repeats it");
      addSource(facts, loop, [1, 3]);
    }

    const findings = related.filter((other) => other.matches("#findings li"));
    if (findings.length) add(facts, "h3", "What to fix");
    for (const finding of findings) addCopy(facts.querySelector("ol") ?? add(facts, "ol", "", "findings"), finding);
    for (const sheet of document.querySelectorAll(".sheet")) {
      const rows = related.filter((row) => sheet.contains(row) && !own.includes(row));
      if (rows.length) addRows(sheet, rows);
    }
    root.hidden = false;
    for (const part of [source, facts, source.parentElement]) part.scrollTop = 0;
  }

  return { root, show, originals };
})();
