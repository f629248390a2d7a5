// Keeps unsent text in the browser until it is saved or its writer discards it.
// Every tab has a draft of its own, so no tab can overwrite another's.
const { home, writer } = document.body.dataset; // The writer is empty after a withdrawal.
const PREFIX = `draft:${home}`;
const WRITER = `writer:${home}`;
const OWN_KEY = `${PREFIX}#${Math.random()}`;
const form = document.querySelector("form[data-draft]");
const address = form?.dataset.draft;

const plain = (text) => text.replace(/[\s\0-\x1f\x7f]+/g, " ").trim();
const forget = (draft) => localStorage.removeItem(draft.key);
function stored() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return keys.map((key) => ({ ...JSON.parse(localStorage.getItem(key)), key })).sort((a, b) => b.at - a.at);
}
// Without text, a draft matters only if it was sent and no reply came.
const isUnsent = (draft) => draft.texts.length || draft.tried;
const ofThisForm = () => stored().filter((draft) => draft.address === address);
const ofOtherForms = () => stored().filter((draft) => draft.address !== address && isUnsent(draft));
const fields = () => [...form.querySelectorAll("textarea, [type=radio]:checked, [data-kept]")];
const texts = () => [...form.querySelectorAll("textarea")].map((area) => plain(area.value)).filter(Boolean);
const hasThisText = (draft) => draft.texts.join("\n") === texts().join("\n");
let tried = false;

function save(closed = false) {
  if (localStorage.getItem(WRITER) !== writer) return; // They withdrew or handed over, in another tab.
  const values = Object.fromEntries(fields().map((field) => [field.name || field.id, field.value]));
  localStorage.setItem(OWN_KEY, JSON.stringify({ writer, address, values, texts: texts(), tried, closed, at: Date.now() }));
}

// After a reload, the latest closed draft is this tab's own. An open tab's draft is copied, and stays its own.
function restore() {
  const drafts = ofThisForm();
  const written = drafts.filter(isUnsent);
  const draft = written.find((each) => each.closed) ?? written[0] ?? drafts[0];
  const posted = "posted" in form.dataset;
  if (draft && (!posted || hasThisText(draft))) {
    for (const [name, value] of Object.entries(draft.values)) {
      const field = form.elements[name];
      if (field && (!posted || field.dataset?.kept === "")) field.value = value;
    }
    tried = draft.tried;
    if (draft.closed) forget(draft);
  }
  if (posted || draft?.closed) save();
}

function keepDraftOfThisForm() {
  if ("saved" in form.dataset) {
    const saved = Object.entries(JSON.parse(form.dataset.saved));
    const differs = (draft) => saved.some(([name, value]) => plain(draft.values[name] ?? "") !== plain(value));
    for (const draft of ofThisForm()) if (!isUnsent(draft) || !differs(draft)) forget(draft);
    if (!ofThisForm().length) return location.replace(home);
  }
  restore();
  form.autocomplete = "off"; // or the browser would keep a copy that withdrawing cannot erase
  form.addEventListener("input", () => save());
  form.addEventListener("unanswered", () => {
    tried = true;
    save();
  });
  form.addEventListener("sent", () => {
    for (const draft of ofThisForm()) if (hasThisText(draft) || !draft.texts.length) forget(draft);
  });
  addEventListener("pagehide", () => localStorage.getItem(OWN_KEY) && save(true));
}

// The server moves on when a lease ends or a reply is lost. Go back to the text once; after that, list it.
function returnToUnsent() {
  const draft = ofOtherForms().find((each) => each.closed && !sessionStorage.getItem(`returned:${each.address}`));
  if (!draft || location.pathname !== home || (form && texts().length)) return;
  sessionStorage.setItem(`returned:${draft.address}`, "1");
  location.replace(draft.address);
}

function listUnsent() {
  const drafts = new Map(ofOtherForms().map((draft) => [draft.texts.join(" · "), draft]));
  drafts.delete("");
  const rows = [...drafts].map(([text, draft]) => {
    const row = document.getElementById("unsent").content.cloneNode(true);
    row.querySelector("q").textContent = text;
    row.querySelector("a").href = draft.address;
    row.querySelector("button").addEventListener("click", () => {
      for (const each of ofOtherForms()) if (each.texts.join(" · ") === text) forget(each);
      listUnsent();
    });
    return row;
  });
  const list = document.querySelector(".unsent");
  list.replaceChildren(...rows);
  list.hidden = !rows.length;
}

try {
  for (const draft of stored()) if (draft.writer !== writer) forget(draft);
  localStorage.setItem(WRITER, writer);
  if (form) keepDraftOfThisForm();
  if (document.querySelector(".unsent")) {
    returnToUnsent();
    listUnsent();
    addEventListener("storage", listUnsent);
  }
} catch {} // Storage can be switched off, and the forms work all the same.

// A page that Back brings out of the browser's memory may be for an answer that is long gone.
addEventListener("pageshow", (event) => event.persisted && location.reload());
