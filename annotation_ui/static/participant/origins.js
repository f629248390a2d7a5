// Marks each character of the explanation with how it got there. The marks never leave the browser.
const form = document.querySelector(".task");
const [text, origins, beforeCut] = ["#utterance", "#origins", "#before-cut"].map((id) => form.querySelector(id));
const [UNKNOWN, PASTED, TYPED, COMPOSED, DICTATED, INSERTED] = "012345";
const FASTEST_SPEECH = 22; // characters a second
const SOONEST_WORD_MS = 200; // after the box gets the focus
const SAME_RUN_MS = 1500;
const SAME_PASSAGE = 6; // characters

if (origins.value.length !== text.value.length) origins.value = UNKNOWN.repeat(text.value.length);
let before = { value: text.value, marks: origins.value };
const earlier = beforeCut.value ? [JSON.parse(beforeCut.value)] : []; // before each deletion, latest first

let key = null; // the latest key, until it has changed the text
text.addEventListener("keydown", (event) => (key = event.isTrusted ? event : null));
text.addEventListener("keyup", (event) => event.code && event.code === key?.code && (key = null));

// Text that comes without keys is a person's if there was time to say it since the box got the focus.
let turn = null;
const beginTurn = () => (turn ??= { since: performance.now(), characters: 0, hastyUntil: 0 });
if (document.activeElement === text) beginTurn();
text.addEventListener("focus", beginTurn);
text.addEventListener("blur", () => document.activeElement !== text && (turn = null)); // not for another window
function hadTimeToSay(characters) {
  if (!turn) return false;
  const now = performance.now();
  turn.characters += characters;
  // A run of words that began too soon is a program's throughout. A spelling tool is as quick, but finds text there.
  const isHasty = now < turn.hastyUntil || (now - turn.since < SOONEST_WORD_MS && !before.value);
  if (isHasty) turn.hastyUntil = now + SAME_RUN_MS;
  return !isHasty && turn.characters <= (FASTEST_SPEECH * (now - turn.since)) / 1000;
}

// Text that comes back, by undo, by cut and paste or from a spelling tool, keeps the marks that it had.
function inheritedMarks(added, how) {
  const whole = /Paste|Drop|Yank|history/.test(how) && [before, ...earlier].find((state) => state.value.includes(added));
  if (whole) return [...whole.marks.substr(whole.value.indexOf(added), added.length)];
  const marks = Array(added.length).fill("");
  for (const state of [...earlier.slice(0, 1), before]) {
    for (let place = 0; place + SAME_PASSAGE <= added.length; place++) {
      const found = state.value.indexOf(added.substr(place, SAME_PASSAGE));
      for (let step = 0; found >= 0 && step < SAME_PASSAGE; step++) marks[place + step] = state.marks[found + step];
    }
  }
  return marks;
}

function markFor(characters, how) {
  if (how === "unannounced") return INSERTED;
  if (/Paste|Drop|Yank|history/.test(how)) return PASTED;
  const composed = /Composition|Replacement/.test(how);
  if (key && characters <= 2) {
    if (turn) turn.hastyUntil = 0;
    return composed ? COMPOSED : TYPED;
  }
  if (!hadTimeToSay(characters)) return INSERTED;
  return composed ? COMPOSED : DICTATED;
}

function follow(how) {
  const [old, now] = [before.value, text.value];
  if (old === now) return;
  const shortest = Math.min(old.length, now.length);
  // What changed ends at the caret.
  let [head, tail] = [0, 0];
  while (tail < Math.min(shortest, now.length - text.selectionEnd) && old[old.length - 1 - tail] === now[now.length - 1 - tail]) tail++;
  while (head < shortest - tail && old[head] === now[head]) head++;
  const inherited = inheritedMarks(now.slice(head, now.length - tail), how);
  const added = inherited.filter((each) => !each).length;
  const mark = added && markFor(added, how);
  const removed = old.length - head - tail;
  if (removed) earlier.unshift(before);
  origins.value = before.marks.slice(0, head) + inherited.map((each) => each || mark).join("") + before.marks.slice(old.length - tail);
  before = { value: now, marks: origins.value };
  reportPasting();
  text.dispatchEvent(new CustomEvent("edited", { detail: { added, removed, how, key } }));
  key = null;
}
text.addEventListener("input", (event) => follow(event.inputType ?? ""));
// The clipboard outlasts a reload.
for (const type of ["cut", "copy"]) text.addEventListener(type, () => (beforeCut.value = JSON.stringify(before)));
// A script can change the text without any event.
text.addEventListener("beforeinput", () => follow("unannounced"));
form.addEventListener("formdata", () => follow("unannounced"));

function reportPasting() {
  form.elements.pasted.value = Math.round((4 * (origins.value.split(PASTED).length - 1)) / (origins.value.length || 1));
}
reportPasting();
