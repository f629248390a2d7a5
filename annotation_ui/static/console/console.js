// Live figures, keyboard shortcuts and small conveniences of the console.
"use strict";
const POLL_MS = 2000;
const BUSY_POLL_MS = 300;

// Nothing is swapped from under somebody who has typed or ticked something.
const isEdited = () =>
  [...document.querySelectorAll("#live input:not([type=hidden])")].some(
    (input) => input === document.activeElement || input.checked !== input.defaultChecked || (input.type !== "checkbox" && input.value !== input.defaultValue),
  );

async function reloadLivePart() {
  const response = await fetch(location.href);
  const next = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
  const current = document.getElementById("live");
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
  const typing = isEdited();
  try {
    if (document.hidden) return;
    if (fresh) {
      const state = await (await fetch(fresh.dataset.url)).json();
      document.getElementById("no-runner").hidden = !state.silent;
      if (state.version !== fresh.dataset.version) {
        if (typing) return;
        await reloadLivePart();
      }
      fresh.dataset.version = state.version;
      fresh.textContent = state.text;
    } else if (document.querySelector("#live[data-busy]") && !typing) {
      await reloadLivePart();
    }
  } catch {
    if (fresh) fresh.textContent = "The server does not answer, so these figures may be old.";
  } finally {
    setTimeout(poll, fresh ? POLL_MS : BUSY_POLL_MS);
  }
}
setTimeout(poll, BUSY_POLL_MS);

document.addEventListener("click", async (event) => {
  const control = event.target.closest("button, input");
  if (!control) return;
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

function askReason(button) {
  const { reason } = button.form;
  const what = button.firstChild.textContent.trim().toLowerCase();
  document.getElementById("deciding-hint").textContent = `Type a reason, then press Enter to ${what}. Escape cancels.`;
  reason.onkeydown = (event) => {
    if (event.key === "Escape") reason.blur();
    if (event.key !== "Enter") return;
    event.preventDefault();
    button.click();
  };
  reason.focus();
}

document.addEventListener("keydown", (event) => {
  const { enter } = event.target.dataset;
  if (enter && event.key === "Enter") {
    event.preventDefault();
    event.target.form.querySelector(`button[value="${enter}"]`).click();
  }
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
  // By Shift and not by case, so that Caps Lock cannot turn one answer into a whole participant.
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  control.click();
});
