// Shows a language's texts only while the study offers it, or while they hold something.
addEventListener("DOMContentLoaded", () => {
  for (const box of document.querySelectorAll("[name=languages]")) {
    const fields = [...document.querySelectorAll(`[name^="texts.${box.value}."]`)];
    const show = () => (fields[0].closest("fieldset").hidden = !box.checked && !fields.some((field) => field.value));
    box.addEventListener("change", show);
    show();
  }
});
