// Shows one step of each trace at a time. The keys move in the trace that was last touched.
"use strict";

/**
 * @param {Element} viewer
 * @returns {(key: string) => boolean} Moves by a key, and tells whether it is one that moves.
 */
function walkable(viewer) {
  const buttons = [...viewer.querySelectorAll(".steps button")];
  const loop = viewer.querySelector(".steps")?.getAttribute("data-loop");
  const last = buttons.length - 1;
  let current = 0;

  /** @param {number} step */
  const show = (step) => {
    current = step;
    for (const element of viewer.querySelectorAll("[data-at]")) {
      const steps = element.getAttribute("data-at")?.split(" ");
      element.classList.toggle("current", steps?.includes(String(step)) ?? false);
    }
  };
  buttons.forEach((button, step) => {
    button.addEventListener("click", () => show(step));
  });
  viewer.classList.add("walkable");
  show(0);

  return (key) => {
    const next = current < last ? current + 1 : Number(loop ?? last);
    const previous = Math.max(current - 1, 0);
    /** @type {Record<string, number | undefined>} */
    const targets = { ArrowRight: next, j: next, ArrowLeft: previous, k: previous, Home: 0, End: last };
    const step = targets[key];
    if (step === undefined || last < 0) return false;
    show(step);
    const item = buttons[step].closest("li");
    const list = item?.parentElement;
    if (item && list) list.scrollTop = item.offsetTop - list.clientHeight / 2;
    return true;
  };
}

/** @type {((key: string) => boolean) | undefined} */
let move;
for (const viewer of document.querySelectorAll(".viewer")) {
  const own = walkable(viewer);
  move ??= own;
  viewer.addEventListener("focusin", () => {
    move = own;
  });
}
document.addEventListener("keydown", (event) => {
  if (!event.altKey && !event.ctrlKey && !event.metaKey && move?.(event.key)) event.preventDefault();
});
