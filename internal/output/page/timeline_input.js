// Turns the mouse, the wheel, fingers and keys into what the user wants of the timeline.
"use strict";

/**
 * Places are in pixels from the plot's top left corner.
 * @typedef {object} TimelineActions
 * @property {(pixels: number) => void} pan
 * @property {(factor: number, x?: number) => void} zoom A factor above 1 zooms out.
 * @property {(x: number, y: number) => void} hover
 * @property {() => void} leave
 * @property {(x: number, y: number, byTouch: boolean) => void} pick
 * @property {(direction: number) => void} step Along the lane.
 * @property {(direction: number) => void} changeLane
 * @property {(direction: number) => void} nextHighlighted
 * @property {() => void} fit
 * @property {() => void} choose
 * @property {() => void} clear
 */

const timelineInput = (() => {
  const DRAG = 5; // a pointer that moves fewer pixels is clicking

  /** @type {(frame: HTMLElement, actions: TimelineActions) => void} */
  function pointers(frame, actions) {
    /** @type {Map<number, number>} Where each pressed pointer last was, from the left. */
    const pressed = new Map();
    let dragged = false, firstClickWasHere = false, isSecondClick = false;
    /** @type {(event: MouseEvent) => [number, number]} */
    function placeOf({ clientX, clientY }) {
      const { left, top } = frame.getBoundingClientRect();
      return [clientX - left, clientY - top];
    }

    frame.onpointerdown = (event) => {
      if (event.button !== 0) return;
      isSecondClick = false;
      pressed.set(event.pointerId, placeOf(event)[0]);
      dragged = pressed.size > 1;
      frame.setPointerCapture(event.pointerId);
    };
    frame.onpointermove = (event) => {
      const [x, y] = placeOf(event), before = pressed.get(event.pointerId);
      if (before === undefined) return actions.hover(x, y);
      if (!dragged && Math.abs(x - before) < DRAG) return;
      dragged = true;
      pressed.set(event.pointerId, x);
      // In a pinch, the time under the other finger stays there.
      const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1], closest = 4 * DRAG;
      if (other === undefined) actions.pan(before - x);
      else actions.zoom(Math.max(Math.abs(before - other), closest) / Math.max(Math.abs(x - other), closest), other);
    };
    frame.onpointerup = (event) => {
      if (pressed.delete(event.pointerId) && !dragged && !isSecondClick) actions.pick(...placeOf(event), event.pointerType === "touch");
    };
    frame.onpointercancel = (event) => pressed.delete(event.pointerId);
    frame.onpointerleave = actions.leave;

    // A click or a tap opens the panel and may scroll the page, so what follows it can land on anything.
    frame.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
    document.addEventListener("mousedown", (event) => {
      if (event.detail === 1) firstClickWasHere = frame.contains(/** @type {Node} */ (event.target));
      isSecondClick = firstClickWasHere && event.detail > 1;
      if (isSecondClick) event.preventDefault();
    }, true);
    document.addEventListener("click", (event) => {
      if (!isSecondClick || event.detail < 2) return;
      event.preventDefault();
      event.stopPropagation();
      actions.fit();
    }, true);

    // The plain wheel is left to the page. A pinch on a touchpad comes as the wheel with Ctrl.
    frame.addEventListener("wheel", (event) => {
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30, down = event.deltaY * pixels, right = event.deltaX * pixels;
      if (event.ctrlKey || event.metaKey) actions.zoom(Math.exp(Math.max(-50, Math.min(down, 50)) / 100), placeOf(event)[0]);
      else if (Math.abs(right) > Math.abs(down)) actions.pan(right);
      else if (event.shiftKey) actions.pan(down);
      else return;
      event.preventDefault();
    }, { passive: false });
  }

  /** @type {(canvas: HTMLElement, actions: TimelineActions) => (event: KeyboardEvent) => void} */
  function keys(canvas, actions) {
    return (event) => {
      const sideways = (/** @type {number} */ direction) => (event.shiftKey ? actions.step(direction) : actions.pan((direction * canvas.clientWidth) / 8));
      const action = {
        ArrowLeft: () => sideways(-1),
        ArrowRight: () => sideways(1),
        ArrowUp: () => actions.changeLane(-1),
        ArrowDown: () => actions.changeLane(1),
        ",": () => actions.step(-1),
        ".": () => actions.step(1),
        "+": () => actions.zoom(1 / 2),
        "=": () => actions.zoom(1 / 2),
        "-": () => actions.zoom(2),
        0: () => actions.zoom(Infinity),
        Home: () => actions.zoom(Infinity),
        n: () => actions.nextHighlighted(1),
        p: () => actions.nextHighlighted(-1),
        f: actions.fit,
        Enter: actions.choose,
        Escape: actions.clear,
      }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
  }

  return { pointers, keys };
})();
