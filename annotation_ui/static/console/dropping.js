// Sends what is dropped or chosen on the Import page ahead of its form. The files go end to end as one upload,
// so that a folder keeps its paths and needs few requests. django-file-form's tus client does the sending.
"use strict";
(() => {
  const CHUNK_BYTES = 8 * 2 ** 20;
  const RETRY_MS = 3000;
  const zone = document.getElementById("drop");
  const form = zone.closest("form");
  const status = document.getElementById("drop-status");
  const holder = document.getElementById("drop-uploader");
  let current = null; // the files that are being sent
  let pressed = null; // the button that waits for them

  if (form.pictures.value) say("Your files are still here.");

  function say(text, isWrong = false) {
    status.textContent = text;
    status.className = isWrong ? "wrong" : "note";
  }

  function inWords(files) {
    const megabytes = files.reduce((sum, { file }) => sum + file.size, 0) / 2 ** 20;
    const size = megabytes < 1024 ? `${megabytes.toFixed(1)} MB` : `${(megabytes / 1024).toFixed(1)} GB`;
    return `${files.length === 1 ? files[0].path : `${files.length.toLocaleString("en")} files`}, ${size}`;
  }

  async function filesBelow(entry) {
    if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) }];
    const reader = entry.createReader();
    let found = [];
    // A reader gives about a hundred entries at a time.
    for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
      found = found.concat(...(await Promise.all(some.filter(({ name }) => !name.startsWith(".")).map(filesBelow))));
    }
    return found;
  }

  function stop() {
    current?.upload?.abort().catch(() => {});
    clearTimeout(current?.timer);
    holder.replaceChildren();
    form.pictures.value = "";
    current = pressed = null;
  }

  function start(found) {
    const instead = current || form.pictures.value ? ", in place of the earlier files" : "";
    stop();
    form.place.value = "";
    // In one order however they were picked, so that the server knows them again.
    const files = found.filter(({ path }) => !/(^|\/)\./.test(path)).sort((a, b) => (a.path < b.path ? -1 : 1));
    send((current = { files, instead }));
  }

  function sendLater(sending) {
    if (sending !== current) return;
    say("The connection was lost. The upload goes on by itself once it is back.", true);
    sending.timer = setTimeout(() => send(sending), RETRY_MS);
  }

  function refuse(message) {
    stop();
    say(message, true);
  }

  async function canBeRead(files) {
    const reads = files.map(({ file }) => file.slice(0, 1).arrayBuffer());
    return (await Promise.allSettled(reads)).every((read) => read.status === "fulfilled");
  }

  async function send(sending) {
    const { files } = sending;
    let response, answer;
    try {
      response = await fetch(zone.dataset.url, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-CSRFToken": form.querySelector("[name=csrfmiddlewaretoken]").value },
        body: JSON.stringify(files.map(({ path, file }) => [path, file.size, file.lastModified])),
      });
      if (response.status >= 500) throw new Error();
      answer = response.headers.get("Content-Type") === "application/json" ? await response.json() : null;
    } catch {
      return sendLater(sending);
    }
    if (sending !== current) return;
    if (!answer) return refuse("You have been signed out. Reload the page and drop the same files: what has arrived is kept.");
    if (answer.error) return refuse(answer.error);
    say(`Sending ${inWords(files)}${sending.instead}.`);

    holder.replaceChildren(document.getElementById("drop-template").content.cloneNode(true));
    const widget = holder.firstElementChild;
    widget.querySelector("[name=upload_url]").value = answer.address;
    widget.addEventListener("addUpload", (event) => (sending.upload = event.detail.upload));
    const callbacks = {
      onDelete: () => sending === current && (stop(), say("")),
      onError: async () => ((await canBeRead(files)) ? sendLater(sending) : refuse("A file has changed or moved. Drop the files again.")),
      onSuccess: () => arrived(sending, answer.drop),
    };
    initUploadFields(widget, { callbacks, chunkSize: CHUNK_BYTES, retryDelays: [0, 500, 1000], supportDropArea: false });
    const whole = new DataTransfer();
    whole.items.add(new File(files.map(({ file }) => file), answer.name));
    const input = widget.querySelector("[type=file]");
    input.files = whole.files;
    input.dispatchEvent(new Event("change"));
  }

  function arrived(sending, drop) {
    if (sending !== current) return;
    const button = pressed;
    current = pressed = null;
    holder.replaceChildren();
    form.pictures.value = drop;
    say(`Ready to import: ${inWords(sending.files)}${sending.instead}.`);
    if (button) form.requestSubmit(button);
  }

  for (const input of zone.querySelectorAll("input[type=file]")) {
    input.nextElementSibling.addEventListener("click", () => input.click());
    // While capturing, since the console keeps this event from the theme's script.
    addEventListener("change", (event) => {
      if (event.target !== input || !input.files.length) return;
      start([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
      input.value = "";
    }, true);
  }

  // Anywhere on the page but a file field, or a near miss would open the file in place of the page.
  const isOurs = (event) => event.dataTransfer.types.includes("Files") && !event.target.matches?.("input[type=file]");
  addEventListener("dragover", (event) => isOurs(event) && (event.preventDefault(), zone.classList.add("over")));
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", async (event) => {
    zone.classList.remove("over");
    if (!isOurs(event)) return;
    event.preventDefault();
    const annotations = event.target.closest?.(".card")?.querySelector("[type=file][required]");
    if (annotations) return void (annotations.files = event.dataTransfer.files);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    say("Looking through the files…");
    try {
      start((await Promise.all(dropped.map(([entry, file]) => (entry ? filesBelow(entry) : [{ path: file.name, file }])))).flat());
    } catch {
      refuse("The browser could not read these files. Try the buttons.");
    }
  });

  form.place.addEventListener("input", () => (stop(), say("")));
  form.addEventListener("submit", (event) => {
    if (!current) return;
    event.preventDefault();
    event.stopPropagation(); // or the console would take the next one for a double click
    pressed = event.submitter;
    say(`Sending ${inWords(current.files)}. The ${pressed?.name === "dry_run" ? "preview" : "import"} starts when all has arrived.`);
  });
  addEventListener("beforeunload", (event) => current && event.preventDefault());
})();
