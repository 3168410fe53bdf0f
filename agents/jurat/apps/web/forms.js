// Drafts, keys and the reader's place. The server alone decides what is valid.
const form = document.querySelector("form[data-draft]");

// What was submitted is forgotten only once the server says that it is saved.
const submitted = JSON.parse(sessionStorage.getItem("submitted"));
sessionStorage.removeItem("submitted");
if (submitted && document.getElementById("saved")) localStorage.removeItem(submitted.draft);

if (form) {
  const { draft } = form.dataset;
  const fields = [...form.elements].filter((field) => field.name && !["hidden", "submit"].includes(field.type));
  const isChoice = (field) => ["radio", "checkbox"].includes(field.type);
  const isChanged = (field) => (isChoice(field) ? field.checked && !field.defaultChecked : field.value !== field.defaultValue);
  const remember = () => {
    const typed = fields.filter((field) => (isChoice(field) ? field.checked : field.value));
    localStorage.setItem(draft, JSON.stringify(Object.fromEntries([form.seen, ...typed].map((field) => [field.name, field.value]))));
  };
  const kept = JSON.parse(localStorage.getItem(draft)) ?? {};
  const isOutdated = kept.seen !== form.seen.value;
  if (isOutdated) delete kept.sign_off; // it was meant for another verdict
  for (const field of fields.filter((field) => field.name in kept)) {
    if (isChoice(field)) field.checked = field.value === kept[field.name];
    else field.value = kept[field.name];
  }
  const restored = fields.filter((field) => field.name !== "by" && isChanged(field));
  for (const field of restored) field.closest(".decide")?.setAttribute("open", "");
  const notice = document.getElementById("draft");
  notice.hidden = !restored.length;
  notice.querySelector("b").hidden = !isOutdated;
  notice.querySelector("button").addEventListener("click", () => {
    localStorage.removeItem(draft);
    form.reset();
    notice.hidden = true;
  });
  form.addEventListener("input", remember);

  // A later click takes a choice back, which a radio button does not allow by itself.
  const chosen = new Set(fields.filter((field) => field.type === "radio" && field.checked));
  form.addEventListener("reset", () => chosen.clear());
  form.addEventListener("click", ({ target, isTrusted, detail }) => {
    if (target.type !== "radio") return;
    if (chosen.has(target) && isTrusted && detail < 2) target.checked = false;
    for (const other of form.elements[target.name]) other.checked ? chosen.add(other) : chosen.delete(other);
    remember();
  });

  form.addEventListener("submit", () => sessionStorage.setItem("submitted", JSON.stringify({ draft, scrollY })));
  if (submitted?.draft === draft) scrollTo(0, submitted.scrollY);
}

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  const isModified = event.ctrlKey || event.metaKey;
  if (isTyping && event.key === "Escape") return event.target.blur();
  const key = isModified && event.key === "Enter" ? "n" : isTyping || isModified || event.altKey ? "" : event.key;
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key.toLowerCase());
  if (!control || event.repeat) return;
  event.preventDefault();
  control.matches("textarea") ? control.focus() : control.click();
});
