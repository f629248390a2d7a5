// Looking and choosing: the two steps, the keys and the enlarged view.
const form = document.querySelector(".task");
const viewer = document.querySelector(".viewer");
const one = (selector, root = form) => root.querySelector(selector);
const tiles = [...form.querySelectorAll(".tile")];
const chosen = () => one("[name=choice]:checked");
const isWriting = () => form.dataset.step === "2";

// The link's own behaviour is cancelled last, so that it remains if the action fails.
function onClick(element, action) {
  element?.addEventListener("click", (event) => {
    action();
    event.preventDefault();
  });
}

// Step 2 and the enlarged view each have a history entry, so that a phone's back button leaves them.
const depth = () => Number(isWriting()) + Number(Boolean(viewer.open));
const depthInHistory = () => history.state?.depth ?? 0;
let unwinding = false;
function alignHistory() {
  if (unwinding) return;
  unwinding = depthInHistory() > depth();
  if (unwinding) history.go(depth() - depthInHistory());
  else for (let next = depthInHistory() + 1; next <= depth(); next++) history.pushState({ depth: next }, "");
}
addEventListener("popstate", () => {
  if (!unwinding) {
    if (depthInHistory() < depth() && viewer.open) viewer.close();
    if (form.dataset.step && depthInHistory() !== depth()) show(depthInHistory() && chosen() ? 2 : 1);
  }
  unwinding = false;
  alignHistory();
});
if (depthInHistory()) history.replaceState(null, "");

// The two steps.
let gridScroll = 0;
function show(step) {
  const input = chosen();
  if (!isWriting()) gridScroll = scrollY;
  form.dataset.step = one("#step").value = step;
  if (step === 2 && input.dataset.medium) {
    one(".picture").style.backgroundImage = `url(${input.dataset.medium}), url(${one("img", input.parentNode).src})`;
    one(".chosen a").href = one(".zoom", input.parentNode).href;
  }
  scrollTo(0, step === 2 ? 0 : gridScroll);
  const heading = one(input?.value === "none" ? ".if-none h1" : ".emotions h1");
  (step === 2 ? heading : input)?.focus({ preventScroll: true });
  one("#step").dispatchEvent(new Event("input", { bubbles: true }));
  alignHistory();
}
function select(input) {
  input.checked = true;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}
function choose(input) {
  select(input);
  show(2);
}
function moveInGrid(input, rows) {
  const inputs = [...form.querySelectorAll("[name=choice]")]; // "No Image Available" is the last
  const columns = tiles.filter((tile) => tile.offsetTop === tiles[0].offsetTop).length;
  const place = inputs.indexOf(input) + (input.value === "none" ? rows : rows * columns);
  const next = inputs[Math.min(place, tiles.length)] ?? input;
  select(next);
  next.focus();
}
function useSteps() {
  for (const input of form.querySelectorAll("[name=choice]")) {
    // Arrow keys only move the selection; a click or Enter goes on.
    onClick(input.nextElementSibling, () => choose(input));
    input.addEventListener("keydown", (event) => {
      const rows = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (rows) moveInGrid(input, rows);
      else if (event.key === "Enter") choose(input);
      else return;
      event.preventDefault();
    });
    // One tab stop enlarges the painting in focus, in place of 24.
    input.addEventListener("focus", () => {
      for (const tile of tiles) one(".zoom", tile).tabIndex = tile === input.parentNode ? 0 : -1;
    });
  }
  for (const tile of tiles) one(".zoom", tile).tabIndex = -1;
  onClick(one(".onward"), () => show(2));
  onClick(one(".back"), () => show(1));
  form.addEventListener("replied", () => one("#problem-choice").textContent && show(1));
  // On a phone, a small copy of the anchor takes over once the large one has scrolled away.
  const watcher = new IntersectionObserver(([anchor]) => form.classList.toggle("anchor-away", !anchor.isIntersecting));
  if (one(".anchor .frame")) watcher.observe(one(".anchor .frame"));
  history.scrollRestoration = "manual";
  form.dataset.step = 1;
  if (chosen() && (one("#step").value === "2" || "posted" in form.dataset)) show(2);
  one("#notice section")?.focus();
}

// A notice's buttons hold only for the answer as it was. Sending again brings a new one.
const dismiss = () => (one("#notice").textContent = one("#first-button").textContent = "");
form.addEventListener("input", ({ target }) => target.name && !target.closest("#notice") && dismiss());
form.addEventListener("click", (event) => {
  if (!event.target.matches("[data-dismiss]")) return;
  event.preventDefault();
  dismiss();
  if (form.dataset.step) show(Number(form.dataset.step));
  else one("#utterance").focus();
});

// A text stays when its writer chooses again, with a reminder until they edit it.
function remindOfOtherPainting() {
  const writtenFor = one("#written-for").value;
  one("#other-painting").hidden = !(writtenFor && one("#utterance").value.trim() && writtenFor !== chosen()?.value);
}
one("#utterance").addEventListener("input", () => (one("#written-for").value = chosen()?.value ?? ""));
form.addEventListener("input", remindOfOtherPainting);
remindOfOtherPainting();

// This runs before Enter on a tile moves on to step 2.
addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat || viewer.open) return;
    if (form.dataset.step === "1" && chosen()?.value !== "none") return;
    one("#send").click();
    event.preventDefault();
  },
  true,
);

// The enlarged view.
let viewed = -1;
function enlarge(link, small, index = -1) {
  viewed = index;
  const image = one("img", viewer);
  image.removeAttribute("src");
  Object.assign(image, { src: link.href, alt: small.alt }).style.backgroundImage = `url(${small.src})`;
  for (const button of viewer.querySelectorAll("[data-move], [data-choose]")) button.hidden = index < 0;
  if (!viewer.open) viewer.showModal();
  alignHistory();
}
const enlargeTile = (index) => enlarge(one(".zoom", tiles[index]), one("img", tiles[index]), index);
const move = (by) => viewed >= 0 && enlargeTile((viewed + by + tiles.length) % tiles.length);
function useViewer() {
  tiles.forEach((tile, index) => onClick(one(".zoom", tile), () => enlargeTile(index)));
  for (const part of [".anchor .frame", ".brief img"]) onClick(one(part), () => enlarge(one(".anchor a"), one(".anchor img")));
  onClick(one(".chosen a"), () => enlarge(one(".zoom", chosen().parentNode), one("img", chosen().parentNode)));
  onClick(one(".browse"), () => enlargeTile(0));
  if (tiles.length) one(".browse").hidden = false;
  for (const button of viewer.querySelectorAll("[data-move]")) onClick(button, () => move(Number(button.dataset.move)));
  for (const part of ["img", "[data-close]"]) onClick(one(part, viewer), () => viewer.close());
  onClick(one("[data-choose]", viewer), () => {
    viewer.close();
    (form.dataset.step ? choose : select)(one("input", tiles[viewed]));
  });
  viewer.addEventListener("close", alignHistory);
  viewer.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by) move(document.dir === "rtl" ? -by : by);
  });
}

// An older browser keeps the plain page: all on one screen, with links to the large pictures.
if (viewer.showModal) useViewer();
if (tiles.length && CSS.supports("selector(:has(a))")) useSteps();
