// Builds the timeline inside #timeline from data.timelines, and connects its plot, controls and tooltip.
// Names come from the traced program, so they are only ever set as text.
"use strict";

const timeline = (() => {
  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {HTMLElement} parent
   * @param {Tag} tag
   * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
   */
  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  /** @type {(parent: HTMLElement, id: string, textContent: string, name: string, onclick: () => void) => HTMLElement} */
  const button = (parent, id, textContent, name, onclick) => add(parent, "button", { id, textContent, ariaLabel: name, title: name, onclick });

  const root = document.getElementById("timeline"), controls = add(root, "div", { className: "timeline-controls" });
  const legend = add(controls, "span", { id: "timeline-legend" });
  const chooser = add(controls, "select", { id: "timeline-process", ariaLabel: "Processes to draw", hidden: true, onchange: chooseProcesses });
  const matches = add(controls, "span", { id: "timeline-matches", hidden: true }), matchCount = add(matches, "span");
  button(matches, "timeline-previous", "‹", "Previous highlighted span", () => actions.nextHighlighted(-1));
  button(matches, "timeline-next", "›", "Next highlighted span", () => actions.nextHighlighted(1));
  button(matches, "timeline-slowest", "Slowest", "Slowest highlighted span", () => zoomTo(highlighted.slowest, true));
  const zoomer = add(controls, "span", { id: "timeline-zoom" });
  button(zoomer, "zoom-in", "+", "Zoom in", () => actions.zoom(1 / 2));
  button(zoomer, "zoom-out", "−", "Zoom out", () => actions.zoom(2));
  button(zoomer, "zoom-all", "All", "Show all", () => actions.zoom(Infinity));

  const notice = add(controls, "p", { id: "timeline-notice", role: "status", hidden: true });
  const frame = add(root, "div", { id: "timeline-plot" });
  const canvas = add(frame, "canvas", { tabIndex: 0, role: "application", ariaLabel: "Timeline by thread and device" });
  const footer = add(root, "div", { id: "timeline-footer" });
  const status = add(footer, "p", { id: "timeline-status", className: "hint", textContent: "Unpacking the timeline…" });
  const detail = add(footer, "p", {
    id: "timeline-detail", className: "hint", hidden: true,
    textContent: "A page holds a million spans, so short ones are merged here into hatched boxes. Zoom in, and this command gives the view's detail: ",
  });
  const command = add(detail, "code", { className: "paste" });
  add(footer, "p", { className: "hint for-touch", textContent: "Tap a span to read it. Pinch to zoom, and drag sideways to move." });
  add(footer, "p", { className: "hint for-mouse", textContent: "Ctrl + wheel or a pinch zooms, dragging moves, and a double click fits a span." });
  add(root, "p", {
    id: "timeline-keys", className: "hint",
    textContent: "Keys: ← → move, + − zoom, 0 all, ↑ ↓ row, Shift + ← → span to span, F fit, Enter select, N and P next and previous highlighted.",
  });
  canvas.setAttribute("aria-describedby", "timeline-keys");
  const spoken = add(root, "p", { id: "timeline-spoken", role: "status" });
  const tip = add(root, "div", { id: "tip", hidden: true, ariaHidden: "true" });

  const plot = new TimelinePlot(frame, canvas);
  /** @type {TimelineProcess[]} */
  let processes = [];
  /** @type {TimelineItem | null} What was clicked, tapped or stepped to. */
  let current = null;
  /** Whether the tooltip stays at the current item. */
  let pinned = false;
  /** @type {{x: number, y: number} | null} */
  let mouse = null;
  /** @type {TimelineSubject | null} */
  let subject = null;
  /** @type {TimelineHighlight | null} */
  let highlighted = null;
  let isDue = false;

  /** Where the part of the window ends that the page's panel leaves free. */
  const freeHeight = () => document.documentElement.clientHeight - (Number.parseFloat(getComputedStyle(document.documentElement).paddingBottom) || 0);

  /**
   * Scrolls a lane into the free part of the window, with as much of its process as fits.
   * @param {SpanLane | MemoryLane} lane
   */
  function scrollToLane(lane) {
    const origin = frame.getBoundingClientRect().top, { lanes } = lane.process, room = controls.offsetHeight + 44;
    const bottom = freeHeight() - (plot.height > innerHeight ? footer.offsetHeight : 0) - 8;
    /** @type {(first: TimelineLane, last: TimelineLane, moved: number) => number} */
    const move = (first, last, moved) =>
      Math.min(origin + first.top - room, Math.max(moved, origin + last.top + last.height - bottom));
    scrollBy(0, move(lane, lane, move(lanes[0], lanes.at(-1), 0)));
  }

  function redraw() {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  }

  function draw() {
    isDue = false;
    const hovered = mouse && plot.itemAt(mouse.x, mouse.y, 3), { view } = plot;
    plot.freeFrom = controls.getBoundingClientRect().bottom;
    plot.marked = [current, hovered].filter(Boolean);
    plot.draw();
    footer.classList.toggle("afloat", plot.height > innerHeight);
    frame.classList.toggle("on-span", Boolean(hovered));
    showTip(hovered ?? (pinned && current && plot.isInView(current) ? current : null), hovered ? mouse.x : undefined);
    if (!processes.length) return;

    const sum = plot.processes.reduce((n, process) => n + process.spans, 0), tick = Math.max(...plot.processes.map((process) => process.tick));
    const ranks = timelineText.ranks(plot.processes), merged = plot.processes.filter((process) => process.merged);
    status.textContent = [
      `Showing ${timelineText.duration(plot.viewLength())} from ${timelineText.moment(view.from, plot.viewLength() / 100)}.`,
      `${timelineText.count(sum)} ${sum === 1 ? "span" : "spans"} in all${ranks && `, of ${/\D/.test(ranks) ? "ranks" : "rank"} ${ranks}`}.`,
      tick > 1 ? `Times are rounded down to ${timelineText.duration(tick)}.` : "",
    ].join(" ");
    detail.hidden = !merged.length;
    if (merged.length) command.textContent = `${data.command} ${timelineText.flags(merged, view)} -f html -o detail.html`;
  }

  /**
   * Shows the tooltip below an item's lane, or above it if the window ends or the panel begins first.
   * @param {TimelineItem | null} item
   * @param {number} [x]
   */
  function showTip(item, x) {
    const origin = frame.getBoundingClientRect(), { clientWidth } = document.documentElement, clientHeight = freeHeight(), margin = 6;
    const above = origin.top + item?.lane.top, below = above + item?.lane.height;
    tip.hidden = !item || below < 0 || above > clientHeight;
    if (tip.hidden) return;
    const { title, facts } = timelineText.describe(item, processes.length > 1);
    tip.replaceChildren();
    add(tip, "strong", { textContent: title });
    const list = add(tip, "dl");
    for (const [name, value] of facts) {
      add(list, "dt", { textContent: name });
      add(list, "dd", { textContent: value });
    }
    const box = plot.boxOf(item), { offsetWidth: width, offsetHeight: height } = tip;
    const left = origin.left + (x ?? box.x + box.width / 2) + margin;
    const top = below + height + 2 * margin <= clientHeight ? below + margin : above - height - margin;
    tip.style.translate = `${Math.max(margin, Math.min(left, clientWidth - width - margin))}px ${Math.max(margin, top)}px`;
  }

  /** @type {(item: TimelineItem | null, pin: boolean) => void} */
  function setCurrent(item, pin) {
    [current, pinned] = [item, pin];
    const words = item && timelineText.describe(item, processes.length > 1);
    spoken.textContent = words ? [`${item.lane.track.name}: ${words.title}`, ...words.facts.map((fact) => fact.join(" "))].join(". ") : "";
    redraw();
  }

  /** @type {(item: TimelineItem, length: number) => void} */
  function centre({ lane, index }, length) {
    length = plot.allowed(length);
    plot.show((lane.times[index] + lane.endOf(index) - length) / 2, length);
    redraw();
  }

  /** @param {TimelineItem} item */
  const lengthOf = ({ lane, index }) => Math.max(lane.endOf(index) - lane.times[index], 50);

  /**
   * Makes an item the current one, and moves and zooms no more than it takes to see it.
   * @param {TimelineItem} item
   */
  function goTo(item) {
    const { lane, index } = item, pixels = (lengthOf(item) / plot.viewLength()) * plot.width;
    if (pixels < 3) centre(item, (lengthOf(item) * plot.width) / 12);
    else if (!plot.isInView(item) || (pixels < plot.width && (lane.times[index] < plot.view.from || lane.endOf(index) > plot.view.to))) centre(item, plot.viewLength());
    scrollToLane(lane);
    mouse = null;
    setCurrent(item, true);
  }

  /** @type {(lane: SpanLane | MemoryLane, time: number) => TimelineItem} */
  const nearest = (lane, time) => ({ lane, index: lane instanceof SpanLane ? lane.at(time, Infinity) : Math.max(0, lane.at(time, 1)) });
  const firstInView = () => plot.lanes[0] && goTo(nearest(plot.lanes[0], plot.view.from));

  /** @type {TimelineActions} */
  const actions = {
    pan(pixels) {
      plot.show(plot.timeAt(plot.left + pixels), plot.viewLength());
      actions.leave();
    },
    zoom(factor, x) {
      const { from, to } = plot.view, length = plot.allowed((to - from) * factor), box = current && plot.isInView(current) && plot.boxOf(current);
      const fixed = plot.timeAt(Math.max(plot.left, x ?? (box ? box.x + (box.width > 1 ? box.width / 2 : 0) : plot.left + plot.width / 2)));
      plot.show(fixed - ((fixed - from) * length) / (to - from), length);
      redraw();
    },
    hover(x, y) {
      mouse = { x, y };
      redraw();
    },
    leave() {
      mouse = null;
      redraw();
    },
    pick(x, y, byTouch) {
      setCurrent(plot.itemAt(x, y, byTouch ? 12 : 3), byTouch);
      actions.choose();
    },
    step(direction) {
      if (!current) return firstInView();
      const { lane, index } = current;
      if (!plot.isInView(current)) goTo(nearest(lane, plot.view.from));
      else goTo({ lane, index: Math.max(0, Math.min(index + direction, lane.length - 1)) });
    },
    changeLane(direction) {
      if (!current) return firstInView();
      const lane = plot.lanes[plot.lanes.indexOf(current.lane) + direction];
      if (lane) goTo(nearest(lane, plot.isInView(current) ? Math.max(current.lane.times[current.index], plot.view.from) : plot.view.from));
    },
    nextHighlighted(direction) {
      if (highlighted?.slowest) goTo(current ? highlighted.next(current, direction) : highlighted.slowest);
    },
    fit() {
      if (current) centre(current, lengthOf(current) * 1.25);
    },
    choose() {
      if (!current) return;
      const { process, rows } = current.lane, row = rows[current.index], { site, kind, variable } = process.labelOf(row);
      document.dispatchEvent(new CustomEvent("spanselect", { detail: { site, kind, variable, range: process.scopes[process.scope[row]] || undefined } }));
      const { lane } = current, isCovered = frame.getBoundingClientRect().top + lane.top + lane.height > freeHeight();
      if (isCovered || pinned) scrollToLane(lane);
    },
    clear: () => setCurrent(null, false),
  };

  const press = timelineInput.keys(canvas, actions);

  function chooseProcesses() {
    plot.setProcesses(chooser.selectedIndex > 0 ? [processes[chooser.selectedIndex - 1]] : processes);
    actions.clear();
    highlight(subject);
  }

  /**
   * Dims all spans but a subject's. Null ends that.
   * @param {TimelineSubject | null} wanted
   */
  function highlight(wanted) {
    [subject, notice.hidden] = [wanted, true];
    if (plot.shaded) shade(null);
    for (const lane of highlighted?.lanes ?? []) lane.light(null);
    highlighted = subject && new TimelineHighlight(plot.processes, subject);
    matches.hidden = !highlighted;
    const count = highlighted?.count, spans = count && `${timelineText.count(count)} ${count === 1 ? "span" : "spans"}`;
    matchCount.textContent = !count ? "No span is drawn" : highlighted.slowest ? `${spans} highlighted` : `${spans}, merged with longer ones`;
    for (const control of matches.querySelectorAll("button")) control.disabled = !highlighted?.slowest;
    redraw();
  }

  /** @type {(item: TimelineItem, scroll: boolean) => void} */
  function zoomTo(item, scroll) {
    centre(item, lengthOf(item) * 3);
    setCurrent(item, false);
    if (scroll) scrollToLane(item.lane);
  }

  /**
   * A filter may have left out the spans around what is shaded, so the plot may have to grow.
   * @param {TimelinePlot["shaded"]} shaded
   */
  function shade(shaded) {
    plot.shaded = shaded;
    plot.setProcesses(plot.processes);
  }

  /** @type {(words: string, scroll: boolean) => void} */
  function say(words, scroll) {
    [notice.textContent, notice.hidden] = [words, false];
    if (scroll) root.scrollIntoView();
  }

  /** @param {TimelineProcess} process */
  function include(process) {
    if (plot.processes.includes(process)) return;
    chooser.selectedIndex = 0;
    chooseProcesses();
  }

  /** @type {(moment: TimelineMoment, scroll: boolean) => void} */
  function showMoment({ process: number, from, to, rank, isGap }, scroll) {
    const process = processes[number];
    if (!process) return say(`That was in rank ${rank}, which is not drawn here. A report with --rank ${rank} has its timeline.`, scroll);
    if (!process.lanes.length) return say("The filter has left none of that process's spans to draw.", scroll);
    include(process);
    shade({ process, from, to, words: `longest gap: ${timelineText.duration(to - from)}` });
    const item = highlighted.lastBefore(process, from), start = isGap || !item ? from : item.lane.times[item.index];
    const length = Math.max(to, isGap || !item ? 0 : item.lane.endOf(item.index)) - start || 1e6;
    if (!isGap) say(`The line across the rows marks when it first went wrong, at ${timelineText.moment(from, 1000)}.`, false);
    plot.show(start - length / 4, length * 1.5);
    setCurrent(item, false);
    if (scroll) scrollToLane(process.lanes.find((lane) => lane.track.region) ?? process.lanes[0]);
  }

  /**
   * Zooms to the subject's moment, to its unfinished span, or else to its slowest.
   * @param {boolean} scroll whether the page scrolls there too
   */
  function reveal(scroll) {
    if (subject?.moment) showMoment(subject.moment, scroll);
    else if (highlighted?.slowest) zoomTo((subject.inFlight && highlighted.unfinished(subject.inFlight)) || highlighted.slowest, scroll);
  }

  /**
   * Scrolls to the whole of a rank's timeline, or says how to get it.
   * @param {number} rank
   */
  function showRank(rank) {
    const process = processes.find((process) => process.rank === rank);
    if (!process) return say(`Rank ${rank} is not drawn here. A report with --rank ${rank} has its timeline.`, true);
    include(process);
    actions.clear();
    actions.zoom(Infinity);
    canvas.focus({ preventScroll: true });
    scrollBy(0, frame.getBoundingClientRect().top + plot.axes[plot.processes.indexOf(process)].top - controls.offsetHeight - 2 * TimelinePlot.SIZES.TITLE);
  }

  function fillControls() {
    const classes = new Set(processes.flatMap((process) => process.labels.slice(1).map((label) => (label.class in TimelinePlot.CLASSES ? label.class : "other"))));
    for (const [name, textContent] of Object.entries(TimelinePlot.CLASSES)) {
      if (classes.has(name)) add(legend, "span", { textContent }).style.setProperty("--swatch", `var(--span-${name})`);
    }
    if (processes.some((process) => process.merged)) add(legend, "span", { textContent: "merged", className: "merged" });
    if (processes.some((process) => process.labels.some((label) => label.unfinished))) add(legend, "span", { textContent: "unfinished", className: "unfinished" });
    chooser.hidden = processes.length < 2;
    for (const textContent of [`${processes.length} processes`, ...processes.map((process) => process.name)]) add(chooser, "option", { textContent });
  }

  function layOut() {
    plot.layOut();
    redraw();
  }

  async function start() {
    processes = await Promise.all((data.timelines ?? []).map(TimelineProcess.open));
    if (!processes.some((process) => process.lanes.length)) return root.replaceChildren(Object.assign(status, { textContent: "There are no spans to draw." }));
    fillControls();
    chooseProcesses();
    draw();
    timelineInput.pointers(frame, actions);
    canvas.onkeydown = press;
    new ResizeObserver(layOut).observe(controls);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", layOut);
    addEventListener("resize", redraw);
    addEventListener("scroll", actions.leave);
    document.addEventListener("pointerdown", (event) => {
      if (pinned && event.target !== canvas) setCurrent(current, false);
    });
    canvas.onblur = () => setCurrent(current, false);
  }

  const ready = start().catch((error) => {
    status.textContent = `This browser cannot unpack the timeline: ${error}`;
  });
  return {
    ready, plot, press,
    highlight: (/** @type {TimelineSubject | null} */ wanted) => ready.then(() => highlight(wanted)),
    reveal: (scroll = false) => ready.then(() => reveal(scroll)),
    showRank: (/** @type {number} */ rank) => ready.then(() => showRank(rank)),
  };
})();
