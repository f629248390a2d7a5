// Live figures, keyboard shortcuts and small conveniences of the console.
"use strict";
const POLL_MS = 2000;
const BUSY_POLL_MS = 300;
const RESEND_MS = 5000;

// Nothing is swapped from under somebody who has typed or ticked something.
const isEdited = () =>
  document.querySelector("#live [data-unsaved]") ||
  [...document.querySelectorAll("#live input:not([type=hidden])")].some(
    (input) => input === document.activeElement || input.checked !== input.defaultChecked || (input.type !== "checkbox" && input.value !== input.defaultValue),
  );

class SignedOut extends Error {}

async function get(address) {
  const response = await fetch(address);
  const signedOut = response.redirected || response.status === 403;
  document.getElementById("signed-out").hidden = !signedOut;
  if (signedOut) throw new SignedOut();
  return response;
}

async function reloadLivePart() {
  const response = await get(location.href);
  const next = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
  const current = document.getElementById("live");
  if (response.status === 404 && current.matches("[data-busy]")) {
    current.removeAttribute("data-busy");
    current.innerHTML = '<p class="banner alarm" role="alert">This has been deleted.</p>';
  }
  if (!response.ok || !next || isEdited()) return;
  for (const { id } of current.querySelectorAll("details[open][id]")) next.querySelector(`[id="${id}"]`)?.setAttribute("open", "");
  const focusable = "a, button, summary, [tabindex]";
  const focused = [...current.querySelectorAll(focusable)].indexOf(document.activeElement);
  for (const canvas of current.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
  current.replaceWith(next);
  drawCharts();
  next.querySelectorAll(focusable)[focused]?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("live"));
}

async function poll() {
  const fresh = document.getElementById("fresh");
  let delay = fresh ? POLL_MS : BUSY_POLL_MS;
  try {
    if (document.hidden) return;
    if (fresh) {
      const state = await (await get(fresh.dataset.url)).json();
      document.getElementById("no-runner").hidden = !state.silent;
      if (state.version !== fresh.dataset.version) await reloadLivePart();
      fresh.dataset.version = state.version;
      fresh.textContent = state.text;
    } else if (document.querySelector("#live[data-busy]") && !isEdited()) {
      await reloadLivePart();
    }
  } catch (error) {
    delay = POLL_MS;
    const cause = error instanceof SignedOut ? "You are signed out" : "The server does not answer";
    if (fresh) fresh.textContent = `${cause}, so these figures may be old.`;
  } finally {
    setTimeout(poll, delay);
  }
}
setTimeout(poll, BUSY_POLL_MS);

// The server acts on a repeated form once. This keeps its first reply, which a second click would discard.
let sentAt = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.timeStamp - sentAt < RESEND_MS) event.preventDefault();
  else sentAt = event.timeStamp;
});
addEventListener("pageshow", () => (sentAt = -Infinity));

document.addEventListener("click", async (event) => {
  const control = event.target.closest("button, input");
  if (!control) return;
  // The second half of a double click can land on the next page, whose button acts on something else.
  if (event.detail > 1 && control.type === "submit") return event.preventDefault();
  const { confirm: question, copy, tickAll, needsReason } = control.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (tickAll) for (const box of control.form.querySelectorAll(`[name=${tickAll}]`)) box.checked = control.checked;
  if (needsReason !== undefined && !control.form.reason.value.trim()) {
    event.preventDefault();
    askReason(control);
  }
  if (copy !== undefined) {
    getSelection().selectAllChildren(control.previousElementSibling);
    await navigator.clipboard.writeText(control.previousElementSibling.textContent);
    control.textContent = "Copied";
  }
});

// The theme's script would copy a chosen file's name into the nearest text field, as its own widgets need.
document.addEventListener("change", (event) => event.target.matches(".dp input[type=file]:not(.dff-uploader *)") && event.stopPropagation(), true);

// The theme hides the page until its own script has run, so the browser's autofocus often finds nothing to focus.
addEventListener("load", () => document.activeElement === document.body && document.querySelector(".dp [autofocus]")?.focus());

function askReason(button) {
  const { reason } = button.form;
  const hint = document.getElementById("deciding-hint");
  const what = button.firstChild.textContent.trim().toLowerCase();
  hint.dataset.resting ??= hint.textContent;
  hint.textContent = `Type a reason, then press Enter to ${what}. Escape cancels.`;
  reason.onkeydown = (event) => {
    if (event.key === "Escape") {
      reason.value = "";
      reason.onkeydown = null;
      reason.blur();
      hint.textContent = hint.dataset.resting;
    } else if (event.key === "Enter" && !event.isComposing) {
      event.preventDefault();
      button.click();
    }
  };
  reason.select();
  reason.focus();
}

document.addEventListener("keydown", (event) => {
  const { enter } = event.target.dataset;
  if (enter && event.key === "Enter") {
    event.preventDefault();
    event.target.form.querySelector(`button[value="${enter}"]`).click();
  }
  const isTyping = event.target.matches("input, select, textarea") && (event.key !== "Escape" || event.isComposing);
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
  // By Shift and not by case, so that Caps Lock cannot turn one answer into a whole participant.
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  // Even with a reason left in the field: what is typed next is meant as a reason, and not as shortcuts.
  if (control.dataset.needsReason !== undefined) askReason(control);
  else control.click();
});
