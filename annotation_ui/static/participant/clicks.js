// The second half of a double click must not press what the first half brought under the pointer,
// on this page or on the next.
const SAME_PLACE_PIXELS = 16;
const SAME_GESTURE_MS = 600;
let last = null;
try {
  last = JSON.parse(sessionStorage.getItem("last-click"));
} catch {} // Storage can be switched off.

function guard(event) {
  if (!event.detail) return; // by keyboard
  const target = event.target.closest("label")?.control ?? event.target.closest("a, button, summary") ?? event.target;
  const click = { x: event.clientX, y: event.clientY, at: Date.now() };
  // Touch screens do not count clicks in `detail`.
  const repeats =
    event.detail > 1 ||
    (last && Math.abs(click.at - last.at) < SAME_GESTURE_MS && Math.hypot(click.x - last.x, click.y - last.y) < SAME_PLACE_PIXELS);
  if (repeats && target !== last?.target) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.type === "click") {
    last = { ...click, target };
    try {
      sessionStorage.setItem("last-click", JSON.stringify(click));
    } catch {}
  }
}
for (const type of ["mousedown", "click"]) addEventListener(type, guard, true);
