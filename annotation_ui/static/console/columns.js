// Offers to keep only the columns that are not mapped.
"use strict";
function offerUnmapped() {
  const mapped = new Set([...document.querySelectorAll("select[name^=column-]")].map((select) => select.value));
  for (const box of document.querySelectorAll("[name=keep]")) box.closest("label").hidden = mapped.has(box.value);
}
document.addEventListener("change", offerUnmapped);
offerUnmapped();
