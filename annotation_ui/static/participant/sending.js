// Sends a form without leaving the page, so that its text stays whatever goes wrong.
// Where this cannot be done, the browser sends the plain form.
const form = document.querySelector("form[data-draft]");
const TIMEOUT_MS = 30000;

function post(button) {
  const body = new URLSearchParams(new FormData(form));
  if (button?.name) body.set(button.name, button.value);
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(), TIMEOUT_MS);
  const options = { method: "POST", body, headers: { Prefer: "return=minimal" }, redirect: "manual", signal: timeout.signal };
  return fetch(button?.getAttribute("formaction") ?? form.getAttribute("action"), options);
}

// While an answer is on its way, a change would not be in it.
const isBusy = () => form.getAttribute("aria-busy") === "true";
function setBusy(busy) {
  form.setAttribute("aria-busy", busy);
  for (const area of form.querySelectorAll("textarea")) area.readOnly = busy;
}
function ignoreWhileBusy(event) {
  if (!isBusy()) return;
  event.stopPropagation();
  if (event.type === "click") event.preventDefault();
}
for (const type of ["click", "keydown"]) form.addEventListener(type, ignoreWhileBusy, true);

// The reply is the page that the plain form would get. Its messages are copied into this one.
function showReply(html) {
  const reply = new DOMParser().parseFromString(html.slice(html.indexOf("<body")), "text/html");
  if (!reply.getElementById("problem-sending")) throw new Error("Not one of our pages");
  for (const part of form.querySelectorAll("[data-reply]")) {
    part.innerHTML = reply.getElementById(part.id)?.innerHTML.trim() ?? "";
  }
  form.elements.csrfmiddlewaretoken.value = reply.querySelector("[name=csrfmiddlewaretoken]").value;
}

async function follow(request) {
  const problem = document.getElementById("problem-sending");
  problem.textContent = "";
  setBusy(true);
  try {
    const response = await request;
    if (response.status === 204) {
      form.dispatchEvent(new Event("sent"));
      return location.replace(document.body.dataset.home);
    }
    showReply(await response.text());
  } catch {
    problem.textContent = form.dataset.failed;
    form.dispatchEvent(new Event("unanswered"));
  }
  setBusy(false);
  form.dispatchEvent(new Event("replied"));
  const notice = form.querySelector("#notice section");
  notice?.focus({ preventScroll: true });
  (problem.textContent ? problem : notice)?.scrollIntoView();
}

form.addEventListener("submit", (event) => {
  if (!("submitter" in event)) return; // Skip would be sent as Submit.
  let request;
  try {
    request = post(event.submitter);
  } catch {
    return;
  }
  event.preventDefault();
  follow(request);
});
