// Adds a few numbers on how the explanation was entered to the form, as it is sent. collecting/typing_evidence.py
// says what each means. Only a visit that agreed to this gets the script.
const form = document.querySelector(".task");
const [text, origins, kept] = ["#utterance", "#origins", "#timings"].map((id) => form.querySelector(id));
const MARKS = { pasted: "1", typed: "2", composed: "3", dictated: "4", inserted: "5" }; // as in origins.js
const AT_ONCE_MS = 15;
const SHORTEST_PAUSE_MS = 100;
const MOST_KEPT = 2000;

// Durations only, and no keys. The draft holds them over a reload.
const seen = { gaps: [], holds: [], absences: [], keys: 0, unhurried: 0, overlaps: 0, capitals: 0, shifted: false, corrections: 0 };
if (kept.value) Object.assign(seen, JSON.parse(kept.value));
const note = (list, value) => list.length < MOST_KEPT && list.push(value);

// A touch screen's keys are all released at once, so there this says nothing.
let touched = matchMedia("(pointer: coarse)").matches;
addEventListener("pointerdown", (event) => (touched ||= /touch|pen/.test(event.pointerType)));
const pressed = new Map();
let releasedAt = -Infinity;
function notePress(key) {
  if (touched || key.keyCode === 229) return; // an input method has the key
  seen.keys++;
  if (pressed.size) seen.overlaps++;
  if (/^[A-Z]$/.test(key.key) && key.keyCode === key.key.charCodeAt(0)) seen.capitals++;
  pressed.set(key.code, { at: key.timeStamp, straightAfter: Math.abs(key.timeStamp - releasedAt) < AT_ONCE_MS });
}
addEventListener("keydown", (event) => {
  seen.shifted ||= event.shiftKey || event.key === "CapsLock" || Boolean(event.getModifierState?.("CapsLock"));
});
text.addEventListener("keyup", (event) => {
  const press = pressed.get(event.code);
  if (!pressed.delete(event.code)) return;
  releasedAt = event.timeStamp;
  note(seen.holds, Math.round(releasedAt - press.at));
  if (releasedAt - press.at >= AT_ONCE_MS && !press.straightAfter) seen.unhurried++;
});

let enteredAt = null;
text.addEventListener("edited", ({ detail: { added, removed, how, key } }) => {
  comeBack();
  if (removed && !(added && /Composition/.test(how))) seen.corrections++;
  if (added && !key?.repeat) {
    const at = key?.timeStamp ?? performance.now(); // a key's own time does not suffer from a busy page
    if (enteredAt !== null) note(seen.gaps, Math.max(1, Math.round(at - enteredAt)));
    enteredAt = at;
    if (key && how === "insertText") notePress(key);
  }
  kept.value = JSON.stringify(seen);
});

let absence = null;
const leave = () => (absence ??= { since: Date.now(), written: text.value.length });
function comeBack() {
  if (absence) note(seen.absences, [absence.written, Math.max(0, Date.now() - absence.since)]);
  absence = null;
}
addEventListener("blur", leave);
addEventListener("focus", comeBack);
document.addEventListener("visibilitychange", () => (document.hidden ? leave() : comeBack()));

const sum = (values) => values.reduce((total, value) => total + value, 0);
const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.round(share * (values.length - 1))];
function rhythm({ gaps }) {
  if (!gaps.length) return {};
  const [pace, logs] = [quantile(gaps, 0.5), gaps.map(Math.log)];
  const mean = sum(logs) / logs.length;
  return {
    pace,
    spread: Math.round(100 * Math.sqrt(sum(logs.map((each) => (each - mean) ** 2)) / logs.length)) / 100,
    pauses: gaps.filter((gap) => gap > Math.max(2 * pace, SHORTEST_PAUSE_MS)).length,
    longest: Math.max(...gaps),
  };
}
function keyboard({ keys, unhurried, holds, overlaps, capitals, shifted }) {
  if (!keys) return {};
  const holdSpread = holds.length ? quantile(holds, 0.9) - quantile(holds, 0.1) : 0;
  return { instant: Math.round(100 - (100 * unhurried) / keys), hold_spread: holdSpread, overlaps, unshifted: capitals > 0 && !shifted };
}

form.addEventListener("formdata", ({ formData }) => {
  const { length } = text.value;
  // Unmarked text was written while the scripts were not running, and nothing is known of it.
  if (!length || origins.value.length !== length || !/[^0]/.test(origins.value)) return;
  const share = (mark) => Math.round((100 * (origins.value.split(mark).length - 1)) / length);
  const numbers = {
    ...Object.fromEntries(Object.entries(MARKS).map(([name, mark]) => [name, share(mark)])),
    gaps: seen.gaps.length,
    ...rhythm(seen),
    ...keyboard(seen),
    corrections: seen.corrections,
    away: Math.round(sum(seen.absences.filter(([written]) => written < length / 2).map(([, ms]) => ms)) / 1000),
    webdriver: Boolean(navigator.webdriver),
  };
  formData.set("typing", JSON.stringify(numbers));
});
