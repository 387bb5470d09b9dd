// Sorts the tables, and folds long tables and lists to their first entries.
"use strict";

(() => {
  /**
   * Shows only the first entries of a list, with a button for the others.
   * @param {Element} list
   * @param {number} few
   * @param {string} noun
   * @param {Element} above what the button follows
   * @returns {() => void} folds again, after the order has changed
   */
  function fold(list, few, noun, above) {
    const count = list.children.length;
    if (count <= few + few / 2) return () => {};
    const button = Object.assign(document.createElement("button"), { className: "unfold" });
    let open = false;
    const apply = () => {
      [...list.children].forEach((entry, i) => entry.toggleAttribute("hidden", !open && i >= few));
      button.textContent = open ? `Show the first ${few}` : `Show all ${count.toLocaleString("en")} ${noun}`;
      button.ariaExpanded = String(open);
    };
    button.onclick = () => {
      open = !open;
      apply();
      if (!open) button.scrollIntoView({ block: "nearest" });
    };
    above.after(button);
    apply();
    return apply;
  }

  const naturally = new Intl.Collator("en", { numeric: true }).compare; // line 9 before line 10

  /**
   * Figures sort by their values before rounding, and places by their files and lines.
   * @param {HTMLTableCellElement} cell
   * @returns {{value: number, words: string}}
   */
  const keyOf = (cell) => ({
    value: Number(cell.dataset.value ?? 0),
    words: cell.matches(".number") ? "" : `${cell.querySelector(".where")?.textContent ?? ""} ${cell.textContent}`,
  });

  /**
   * Only the rows move, so the focus stays on the column's button.
   * @param {HTMLTableElement} table
   * @param {HTMLTableCellElement} title
   */
  function sort(table, title) {
    const descending = title.ariaSort ? title.ariaSort === "ascending" : title.matches(".number");
    for (const other of table.rows[0].cells) other.ariaSort = null;
    title.ariaSort = descending ? "descending" : "ascending";
    const keyed = [...table.tBodies[0].rows].map((row) => ({ row, ...keyOf(row.cells[title.cellIndex]) }));
    keyed.sort((a, b) => (descending ? -1 : 1) * (a.value - b.value || naturally(a.words, b.words)));
    for (const { row } of keyed) table.tBodies[0].append(row);
  }

  for (const sheet of document.querySelectorAll(".sheet")) {
    const table = sheet.querySelector("table");
    const refold = fold(table.tBodies[0], 12, "rows", table.parentElement);
    for (const title of table.rows[0].cells) {
      title.onclick = () => {
        sort(table, title);
        refold();
      };
    }
  }
  const findings = document.getElementById("findings");
  if (findings) fold(findings, 3, "findings", findings);
})();
