// Marks and links work without this. It opens a linked criterion, and brings its evidence into view.
const isBeside = (rail) => getComputedStyle(rail).display !== "contents";
const showInRail = (criterion) => {
  const rail = criterion.closest(".rail");
  rail.scrollTop += criterion.getBoundingClientRect().top - rail.getBoundingClientRect().top;
};
const showEvidence = (criterion) => {
  const rail = criterion.closest(".rail");
  if (!isBeside(rail)) return criterion.scrollIntoView();
  const link = criterion.querySelector(".places a");
  const passage = link && document.getElementById(link.hash.slice(1));
  if (passage) passage.scrollIntoView();
  else rail.scrollIntoView({ block: "nearest" });
  // At the end of a short document the rail would have scrolled out of view.
  scrollBy(0, Math.min(0, rail.getBoundingClientRect().top));
  showInRail(criterion);
};
const openLinked = () => {
  const criterion = document.getElementById(location.hash.slice(1))?.closest(".criterion");
  if (!criterion) return;
  criterion.open = true;
  showEvidence(criterion);
};
const onToggle = ({ target }) => {
  if (target.matches(".criterion[open]") && document.activeElement === target.firstElementChild) showEvidence(target);
};
addEventListener("toggle", onToggle, true);
addEventListener("hashchange", openLinked);
for (const criterion of document.querySelectorAll(".criterion[open]")) showInRail(criterion);
openLinked();
