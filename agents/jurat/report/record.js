// Highlighting and links work without this. It only scrolls the document, and leaves the page where it is.
const pane = document.querySelector(".document");
const reveal = (link) => {
  const passage = link && document.getElementById(link.hash.slice(1));
  if (passage) pane.scrollTop = passage.offsetTop - pane.clientHeight / 4;
};
const firstPlace = () => document.querySelector(".criterion[open] .places a");
const openLinked = () => {
  const criterion = document.getElementById(location.hash.slice(1))?.closest(".criterion");
  if (!criterion) return;
  criterion.open = true;
  criterion.scrollIntoView();
  reveal(firstPlace());
};
for (const criterion of document.querySelectorAll(".criterion")) {
  const summary = criterion.firstElementChild;
  criterion.addEventListener("toggle", () => {
    if (!criterion.open || document.activeElement !== summary) return;
    summary.scrollIntoView({ block: "nearest" });
    reveal(firstPlace());
  });
}
document.querySelector(".criteria").addEventListener("click", (event) => {
  const link = event.target.closest(".places a");
  if (!link || getComputedStyle(pane).position !== "sticky") return;
  event.preventDefault();
  reveal(link);
});
addEventListener("hashchange", openLinked);
reveal(firstPlace());
openLinked();
