// Marks and links work without this. It opens a linked criterion, and brings its evidence into view.
const rail = document.querySelector(".rail");
const isBeside = () => getComputedStyle(rail).display !== "contents";
const showEvidence = (criterion) => {
  const link = criterion.querySelector(".places a");
  const passage = link && document.getElementById(link.hash.slice(1));
  (passage ?? rail.parentNode).scrollIntoView({ block: passage ? "start" : "nearest" });
  // A short document would let the rail scroll away.
  const overshoot = innerHeight - rail.parentNode.getBoundingClientRect().bottom;
  if (overshoot > 0) scrollBy(0, -Math.min(overshoot, Math.max(0, -rail.getBoundingClientRect().top)));
};
const showInRail = (criterion) => {
  rail.scrollTop += criterion.getBoundingClientRect().top - rail.getBoundingClientRect().top;
};
const openLinked = () => {
  const criterion = document.getElementById(location.hash.slice(1))?.closest(".criterion");
  if (!criterion) return;
  criterion.open = true;
  if (!isBeside()) return criterion.scrollIntoView();
  showEvidence(criterion);
  showInRail(criterion);
};
for (const criterion of document.querySelectorAll(".criterion")) {
  criterion.addEventListener("toggle", () => {
    if (!criterion.open || document.activeElement !== criterion.firstElementChild) return;
    if (!isBeside()) return criterion.firstElementChild.scrollIntoView({ block: "nearest" });
    showEvidence(criterion);
    showInRail(criterion);
  });
}
addEventListener("hashchange", openLinked);
for (const criterion of document.querySelectorAll(".criterion[open]")) showInRail(criterion);
openLinked();
