const form = document.querySelector("form");
const groups = [...document.querySelectorAll("ol > li")];
const types = [...document.querySelectorAll("[data-type]")];

// Each entry keeps its rank while others are hidden.
for (const list of document.querySelectorAll("ol")) {
  [...list.children].forEach((entry, index) => (entry.value = index + 1));
}

function filter() {
  const { type, rule, level } = Object.fromEntries(new FormData(form));
  const part = type.trim().toLowerCase();
  // A whole name means that type, and not all whose names start with it.
  const isWhole = types.some((row) => row.dataset.type === part);
  const isWanted = (name) => (isWhole ? name === part : name.includes(part));
  const fits = ({ dataset }) =>
    dataset.types.split(" ").some(isWanted) &&
    ["", dataset.rule].includes(rule) &&
    ["", dataset.level].includes(level);
  for (const group of groups) {
    const others = [...group.querySelectorAll("[data-types]")];
    others.forEach((finding) => (finding.hidden = !fits(finding)));
    group.hidden = !fits(group) && others.every((finding) => finding.hidden);
  }
  types.forEach((row) => (row.hidden = !isWanted(row.dataset.type)));
  const shown = groups.filter((group) => !group.hidden).length;
  form.querySelector("output").value = `${shown} of ${groups.length} shown`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
filter();
