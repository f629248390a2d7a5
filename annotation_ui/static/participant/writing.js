// Beside the explanation: its word count, its messages, and the lease that lasts while it is written.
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
