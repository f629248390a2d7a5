// Beside the explanation: its word count, how much of it was pasted, and the lease that lasts while it is written.
const form = document.querySelector(".task");
const one = (selector) => form.querySelector(selector);
const text = one("#utterance");

// The lease.
let active = false;
for (const sign of ["pointermove", "pointerdown", "keydown", "input", "scroll"]) {
  addEventListener(sign, () => (active = true), { passive: true });
}
setInterval(() => {
  if (!active || !document.body.dataset.home) return;
  active = false;
  const { csrfmiddlewaretoken, visit } = form.elements;
  const body = new URLSearchParams({ csrfmiddlewaretoken: csrfmiddlewaretoken.value, visit: visit.value });
  fetch(`${document.body.dataset.home}still-here/`, { method: "POST", body }).catch(() => (active = true));
}, 45000);

// Messages.
form.addEventListener("input", ({ target }) => {
  const problem = target.name && one(`#problem-${target.name}`);
  if (problem) problem.textContent = "";
  target.removeAttribute("aria-invalid");
});
form.addEventListener("replied", () => {
  if (one("#problem-utterance").textContent) text.setAttribute("aria-invalid", "true");
  const wrong = [...form.querySelectorAll(".writing .problem")].find((problem) => problem.textContent);
  if (wrong) one(`[name=${wrong.id.replace("problem-", "")}]`).focus();
});

// Pasting. Each character is marked as the writer's own or as from outside. Text that comes back, by undo
// or by cut and paste, gets the marks that it had.
const [OWN, OUTSIDE] = "01";
const origins = one("#origins");
if (origins.value.length !== text.value.length) origins.value = OWN.repeat(text.value.length);
let before = { value: text.value, marks: origins.value };
const beforeCut = one("#before-cut"); // the clipboard outlasts a reload
const earlier = beforeCut.value ? [JSON.parse(beforeCut.value)] : []; // the states before each deletion, latest first

function marksFor(inserted, how) {
  if (!/Paste|Drop|Yank|history/.test(how)) return OWN.repeat(inserted.length);
  const known = [before, ...earlier].find((state) => state.value.includes(inserted));
  return known?.marks.substr(known.value.indexOf(inserted), inserted.length) ?? OUTSIDE.repeat(inserted.length);
}
text.addEventListener("input", (event) => {
  const [old, now] = [before.value, text.value];
  const shortest = Math.min(old.length, now.length);
  // What changed ends at the caret.
  let [head, tail] = [0, 0];
  while (tail < Math.min(shortest, now.length - text.selectionEnd) && old[old.length - 1 - tail] === now[now.length - 1 - tail]) tail++;
  while (head < shortest - tail && old[head] === now[head]) head++;
  const marks = marksFor(now.slice(head, now.length - tail), event.inputType);
  if (head + tail < old.length) earlier.unshift(before);
  if (event.inputType === "deleteByCut") beforeCut.value = JSON.stringify(before);
  origins.value = before.marks.slice(0, head) + marks + before.marks.slice(old.length - tail);
  before = { value: now, marks: origins.value };
  reportPasting();
});
function reportPasting() {
  form.elements.pasted.value = Math.round((4 * (origins.value.split(OUTSIDE).length - 1)) / (origins.value.length || 1));
}
reportPasting();

// The word count, by the server's own pattern.
const word = new RegExp(text.dataset.pattern, "gu");
const counter = one("#count");
function count() {
  const words = text.value.normalize().match(word)?.length ?? 0;
  const characters = [...text.value.trim()].length;
  const over = characters > text.dataset.most;
  one("#count b").textContent = over
    ? counter.dataset.long.replace("{count}", characters).replace("{most}", text.dataset.most)
    : counter.dataset.words.replace("{count}", words);
  counter.classList.toggle("enough", words >= text.dataset.least);
  counter.classList.toggle("over", over);
}
text.addEventListener("input", count);
count();
