// Keeps the page's one selection, which leads from a finding, a row or a span to all the others and to the source.
"use strict";

(() => {
  /** The findings, bars and rows that have a subject. page.html gives it in their data attributes. */
  const entries = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-sites]"))];
  /** @type {HTMLElement | null} What gets the focus back when the panel closes. */
  let opener = null;

  /** @param {string} [list] */
  const ids = (list) => (list ? list.split(" ") : []);

  /** @type {(entry: HTMLElement) => Choice} */
  const choiceOf = (entry) => {
    const { sites, also, callers, arrays } = entry.dataset;
    return { ...entry.dataset, sites: ids(sites), also: ids(also), callers: ids(callers), arrays: ids(arrays), entry };
  };

  /** @type {(choice: Choice) => string[]} The calls, the loop and the pragmas of lambdas through which its sites are reached. */
  const leadingTo = ({ sites, callers, loop }) => [...callers, loop, ...sites.map((id) => data.source.places[id].pragma)];

  /** @type {(entry: HTMLElement, choice: Choice) => boolean} */
  function concerns(entry, { sites, also = [], callers, kind, variable, range, entry: chosen }) {
    const other = choiceOf(entry);
    if (range) return other.range === range || Boolean(other.range?.startsWith(`${range}/`));
    if (variable && other.variable) return other.variable === variable;
    if (kind && other.kind && other.kind !== kind && other.sites[0] === sites[0]) return false;
    if (isPath(chosen) && isPath(entry) && String(other.callers) !== String(callers)) return false;
    return [...other.sites, ...other.also, ...leadingTo(other)].some((id) => sites.includes(id) || also.includes(id));
  }

  /** @param {HTMLElement} [entry] */
  const isPath = (entry) => Boolean(entry?.matches("#callers tr"));

  /** @type {(choice: Choice, related: Choice[]) => TimelineSubject} */
  function spansOf({ sites, also = [], callers, kind, variable, arrays, range, moment, gap, entry }, related) {
    if (range) return { range };
    if (variable) return { variable: { site: sites[0], name: variable } };
    if (arrays?.length) return { arrays };
    if (isPath(entry)) return { sites, kind, callers };
    if (entry) return { sites: [...sites, ...also], kind, moment: moment && { ...JSON.parse(moment), isGap: gap !== undefined } };
    // A loop, or a lambda's pragma, has no spans of its own, but leads to sites that have. A call has those of its stacks.
    const leadsTo = related.filter((other) => [other.loop, ...other.sites.map((id) => data.source.places[id].pragma)].includes(sites[0]));
    const isCall = related.some((other) => other.callers.includes(sites[0]));
    return { sites: [...sites, ...(isCall ? [] : leadsTo.flatMap((other) => other.sites))], kind, through: sites[0] };
  }

  /**
   * Marks what concerns a choice, here and in the timeline, and shows it in the panel.
   * @param {Choice | null} choice
   * @param {TimelineSubject["inFlight"]} [inFlight]
   */
  function select(choice, inFlight) {
    const related = new Set(choice ? entries.filter((entry) => concerns(entry, choice)) : []);
    for (const entry of entries) {
      entry.classList.toggle("related", related.has(entry));
      entry.ariaCurrent = entry === choice?.entry ? "true" : null;
    }
    if (!choice) {
      panel.root.hidden = true;
      timeline.highlight(null);
      return;
    }
    panel.show(choice, [...related]);
    timeline.highlight({ ...spansOf(choice, [...related].map(choiceOf)), inFlight });
  }

  /** @type {(link: HTMLElement) => TimelineSubject["inFlight"]} What an alert says of the span at one of its places. */
  const inFlightAt = (link) => ({
    kind: link.previousSibling?.textContent.match(/(\w+) at $/)?.[1],
    thread: Number(link.nextSibling?.textContent.match(/on thread (\d+)/)?.[1]),
  });

  function close() {
    const hadFocus = panel.root.contains(document.activeElement);
    select(null);
    if (hadFocus) opener?.focus({ preventScroll: true });
  }

  document.addEventListener("click", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const chosen = /** @type {HTMLElement | null} */ (target.closest("[data-place], [data-sites], [data-rank]"));
    const isCopyingText = !getSelection().isCollapsed && !target.closest("button");
    if (!chosen || isCopyingText) return;
    if (chosen.dataset.rank) {
      select(null);
      timeline.showRank(Number(chosen.dataset.rank));
      return;
    }
    const inPanel = panel.root.contains(chosen);
    if (!inPanel) opener = target.closest("button") ?? chosen.querySelector("button");
    // Who reads a table keeps their place in it. What stands above the timeline leads down to the span.
    const leadsDown = Boolean(chosen.closest("#alerts, #answer"));
    if (chosen.dataset.place) select({ sites: [chosen.dataset.place] }, chosen.closest("#alerts") ? inFlightAt(chosen) : undefined);
    else select(choiceOf(panel.originals.get(chosen) ?? chosen));
    panel.root.focus({ preventScroll: true });
    if (!inPanel) opener.scrollIntoView({ block: "nearest" }); // from under the panel
    timeline.reveal(leadsDown);
  });

  document.addEventListener("spanselect", (event) => {
    const { site, kind, range } = /** @type {CustomEvent} */ (event).detail;
    opener = /** @type {HTMLElement} */ (document.activeElement);
    if (site) select({ sites: [site], kind });
    else if (range) select({ sites: [], range, entry: entries.find((entry) => entry.dataset.range === range) });
  });

  // A whole name of C++ is too long to repeat in the markup wherever its short one stands.
  document.addEventListener("mouseover", (event) => {
    const name = /** @type {HTMLElement} */ (event.target);
    if (name.dataset.nameOf) name.title = data.source.places[name.dataset.nameOf].whole;
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !panel.root.hidden) close();
  });
  // With the focus in the panel, the keys that scroll are its own, and the others are the timeline's.
  panel.root.addEventListener("keydown", (event) => {
    const page = panel.root.clientHeight * 0.7, down = { ArrowUp: -40, ArrowDown: 40, PageUp: -page, PageDown: page, Home: -1e6, End: 1e6, " ": event.target === panel.root && page }[event.key];
    if (down && !event.altKey) {
      event.preventDefault();
      for (const part of panel.root.querySelectorAll("#panel-body, #panel-body > div")) part.scrollBy(0, Number(down));
    } else if (!["Enter", "Escape"].includes(event.key)) {
      timeline.press(event);
    }
  });
  document.getElementById("panel-close").onclick = close;
  document.getElementById("panel-spans").onclick = () => {
    document.getElementById("time").scrollIntoView();
    timeline.reveal(true);
    document.querySelector("canvas").focus({ preventScroll: true });
  };
})();
