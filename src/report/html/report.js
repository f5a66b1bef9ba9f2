// Shows one step of each trace at a time. The keys move in the trace that was last touched.
"use strict";

/**
 * @param {Element} viewer
 * @returns {(key: string) => boolean} Moves by a key, and tells whether it is one that moves.
 */
function walkable(viewer) {
  const items = [...viewer.querySelectorAll(".steps li[data-at]")];
  const loop = viewer.querySelector(".steps")?.getAttribute("data-loop");
  const filter = viewer.querySelector("input");
  let current = 0;

  /** @param {number} step */
  const show = (step) => {
    current = step;
    for (const element of viewer.querySelectorAll("[data-at]")) {
      const steps = element.getAttribute("data-at")?.split(" ");
      element.classList.toggle("current", steps?.includes(String(step)) ?? false);
    }
    const item = items[step];
    const list = item?.parentElement;
    if (item instanceof HTMLElement && list) list.scrollTop = item.offsetTop - list.clientHeight / 2;
  };
  for (const element of viewer.querySelectorAll(".steps li[data-at], .sequence .row")) {
    element.addEventListener("click", () => show(Number(element.getAttribute("data-at"))));
  }
  filter?.addEventListener("input", () => {
    const wanted = filter.value.toLowerCase().split(/\s+/);
    for (const item of items) {
      const words = item.getAttribute("data-words")?.toLowerCase() ?? "";
      item.toggleAttribute("hidden", !wanted.every((word) => words.includes(word)));
    }
  });
  viewer.classList.add("walkable");
  show(0);

  return (key) => {
    const steps = [...items.keys()].filter((step) => !items[step].hasAttribute("hidden"));
    const next = steps.find((step) => step > current) ?? steps.find((step) => step >= Number(loop ?? current));
    const previous = steps.filter((step) => step < current).at(-1);
    /** @type {Record<string, number | undefined>} */
    const targets = { ArrowRight: next, j: next, ArrowLeft: previous, k: previous, Home: steps[0], End: steps.at(-1) };
    if (!(key in targets) || steps.length === 0) return false;
    show(targets[key] ?? current);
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
  if (event.target instanceof HTMLInputElement && event.target.type === "search") return;
  if (!event.altKey && !event.ctrlKey && !event.metaKey && move?.(event.key)) event.preventDefault();
});
