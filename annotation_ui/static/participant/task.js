// Improves the task form, which also works without this script.
"use strict";
const form = document.querySelector(".task");
const one = (selector, root = form) => root.querySelector(selector);
const text = one("#utterance");
const tiles = [...form.querySelectorAll(".tile")];
const chosen = () => one("[name=choice]:checked");
const address = form.getAttribute("action");
let pastedCharacters = 0;

// Drafts. Storage can be switched off, and the form must work all the same.
const DRAFT = `draft:${address}`;
function storage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
function saveDraft() {
  const { choice, emotion } = form.elements;
  const draft = { choice: choice?.value, emotion: emotion.value, text: text.value, step: form.dataset.step, pastedCharacters };
  storage((store) => store.setItem(DRAFT, JSON.stringify(draft)));
}
const draft = storage((store) => JSON.parse(store.getItem(DRAFT)));
if (draft) pastedCharacters = draft.pastedCharacters;
if (draft && !("refused" in form.dataset)) {
  if (tiles.length) form.elements.choice.value = draft.choice;
  form.elements.emotion.value = draft.emotion;
  text.value = draft.text;
}
// After a long break the server may have moved on. An unsent text is still welcome, so go back to it, once.
storage((store) => {
  for (const key of Object.keys(store)) {
    if (key === DRAFT || !key.startsWith(`draft:${form.dataset.home}`)) continue;
    const other = JSON.parse(store.getItem(key));
    if (!other.text || other.revisited || form.dataset.next) {
      store.removeItem(key);
    } else if (!draft?.text) {
      store.setItem(key, JSON.stringify({ ...other, revisited: true }));
      return location.replace(key.slice("draft:".length));
    }
  }
});
form.addEventListener("input", (event) => {
  const problem = one(`#problem-${event.target.name}`);
  if (problem) problem.textContent = "";
  event.target.removeAttribute("aria-invalid");
  saveDraft();
});

// The word count, by the server's own pattern.
const word = new RegExp(text.dataset.pattern, "gu");
const counter = one("#count");
function count() {
  const words = text.value.normalize().match(word)?.length ?? 0;
  const characters = [...text.value.trim()].length;
  const over = characters > text.dataset.most;
  one("b", counter).textContent = over
    ? counter.dataset.long.replace("{count}", characters).replace("{most}", text.dataset.most)
    : counter.dataset.words.replace("{count}", words);
  counter.classList.toggle("enough", words >= text.dataset.least);
  counter.classList.toggle("over", over);
  pastedCharacters = Math.min(pastedCharacters, text.value.length);
}
text.addEventListener("input", count);
text.addEventListener("paste", (event) => (pastedCharacters += event.clipboardData.getData("text").length));
count();

// The two steps. Step 2 is a history entry, so that a phone's back button returns to the grid.
let gridScroll = 0;
function show(step) {
  const input = chosen();
  form.dataset.step = step;
  if (step === 2 && input.dataset.medium) {
    const small = one("img", input.parentNode).src;
    one(".picture").style.backgroundImage = `url(${input.dataset.medium}), url(${small})`;
  }
  scrollTo(0, step === 2 ? 0 : gridScroll);
  const heading = one(input?.value === "none" ? ".if-none h1" : ".emotions h1");
  (step === 2 ? heading : input)?.focus({ preventScroll: true });
  saveDraft();
}
function onward() {
  if (!chosen() || form.dataset.step === "2") return;
  gridScroll = scrollY;
  if (!history.state?.writing) history.pushState({ writing: true }, "");
  show(2);
}
const back = () => (history.state?.writing ? history.back() : show(1));
function onClick(element, action) {
  element?.addEventListener("click", (event) => {
    event.preventDefault();
    action();
  });
}
function choose(input) {
  input.checked = true;
  one("#problem-choice").textContent = "";
  onward();
}
if (tiles.length) {
  history.scrollRestoration = "manual";
  form.dataset.step = 1;
  if (history.state?.writing) history.replaceState(null, "");
  if (draft?.step === "2" || "refused" in form.dataset) onward();
  addEventListener("popstate", () => show(history.state?.writing && chosen() ? 2 : 1));
  onClick(one(".onward"), onward);
  onClick(one(".back"), back);
  for (const input of form.querySelectorAll("[name=choice]")) {
    // Arrow keys only move the selection; a click or Enter goes on.
    onClick(input.nextElementSibling, () => choose(input));
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      choose(input);
    });
    // One tab stop enlarges the painting in focus, in place of 24.
    input.addEventListener("focus", () => {
      for (const tile of tiles) one(".zoom", tile).tabIndex = tile === input.parentNode ? 0 : -1;
    });
  }
  for (const tile of tiles) one(".zoom", tile).tabIndex = -1;
}

// Enlarging.
const viewer = document.querySelector(".viewer");
let viewed = -1;
function enlarge(link, small, index = -1) {
  viewed = index;
  const image = one("img", viewer);
  image.removeAttribute("src");
  Object.assign(image, { src: link.href, alt: small.alt }).style.backgroundImage = `url(${small.src})`;
  for (const button of viewer.querySelectorAll("[data-move], [data-choose]")) button.hidden = index < 0;
  if (!viewer.open) viewer.showModal();
}
const enlargeTile = (index) => enlarge(one(".zoom", tiles[index]), one("img", tiles[index]), index);
const move = (by) => viewed >= 0 && enlargeTile((viewed + by + tiles.length) % tiles.length);
tiles.forEach((tile, index) => onClick(one(".zoom", tile), () => enlargeTile(index)));
for (const part of [".anchor .frame", ".brief img"]) onClick(one(part), () => enlarge(one(".anchor a"), one(".anchor img")));
onClick(one(".chosen .frame"), () => enlarge(one(".zoom", chosen().parentNode), one("img", chosen().parentNode)));
for (const button of viewer.querySelectorAll("[data-move]")) onClick(button, () => move(+button.dataset.move));
for (const part of ["img", "[data-close]"]) onClick(one(part, viewer), () => viewer.close());
onClick(one("[data-choose]", viewer), () => {
  viewer.close();
  choose(one("input", tiles[viewed]));
});
viewer.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by) move(document.dir === "rtl" ? -by : by);
});

// Sending. Whatever goes wrong, the page and its text stay.
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  one("#problem-sending").textContent = "";
  form.elements.pasted.value = Math.round((4 * pastedCharacters) / (text.value.length || 1));
  const body = new URLSearchParams(new FormData(form));
  if (event.submitter?.name) body.set(event.submitter.name, event.submitter.value);
  try {
    const response = await fetch(address, { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(30000) });
    if (response.type === "opaqueredirect") {
      storage((store) => store.removeItem(DRAFT));
      location.replace(form.dataset.next ?? form.dataset.home);
      return;
    }
    if (response.status !== 422) throw new Error(`status ${response.status}`);
    const page = await response.text();
    showProblems(new DOMParser().parseFromString(page.slice(page.indexOf("<body")), "text/html"));
  } catch {
    one("#problem-sending").textContent = form.dataset.failed;
    one("#problem-sending").scrollIntoView({ block: "nearest" });
  }
  form.removeAttribute("aria-busy");
});
function showProblems(page) {
  for (const name of ["utterance", "emotion", "choice"]) {
    const problem = page.getElementById(`problem-${name}`)?.textContent;
    if (problem === undefined) continue;
    one(`#problem-${name}`).textContent = problem;
    if (!problem) continue;
    if (name === "utterance") text.setAttribute("aria-invalid", "true");
    if (name === "choice") back();
    else one(`[name=${name}]`).focus();
  }
}
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit(one("#send"));
});

// The lease lasts while the participant is active.
let active = false;
for (const sign of ["pointermove", "pointerdown", "keydown", "input", "scroll"]) {
  addEventListener(sign, () => (active = true), { passive: true });
}
setInterval(() => {
  if (!active) return;
  active = false;
  const body = new URLSearchParams({ csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value });
  fetch(`${form.dataset.home}still-here/`, { method: "POST", body }).catch(() => (active = true));
}, 45000);
