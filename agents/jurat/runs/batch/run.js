// Filters the rows and opens one. Every row and review was written, ordered and tagged by Python, and is only unpacked here.
const byId = (id) => document.getElementById(id);
const list = document.querySelector(".rows");
const packs = document.querySelectorAll(".pack");
const unpack = async (holder) => {
  const text = atob(holder.content.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
};

let index;
const matching = async () => {
  const rows = await (index ??= unpack(byId("index")));
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const facet = byId("facet").value;
  const found = rows.flatMap(([html, text, facets], number) =>
    (!facet || facets.includes(facet)) && words.every((word) => text.includes(word)) ? [{ html, text, number }] : [],
  );
  const isNamed = ({ text }) => words.length > 0 && text.startsWith(`${words.join(" ")} `); // its text starts with its id
  return [...found.filter(isNamed), ...found.filter((row) => !isNamed(row))];
};
const showRows = async (most = Number(list.dataset.page)) => {
  const found = await matching();
  list.innerHTML = found.slice(0, most).map((row) => row.html).join("");
  const [shown, all] = byId("count").children;
  shown.textContent = list.children.length.toLocaleString("en");
  all.textContent = found.length.toLocaleString("en");
  byId("more").hidden = found.length <= most;
};
for (const id of ["search", "facet"]) byId(id).addEventListener("input", () => showRows());
byId("more").addEventListener("click", () => showRows(list.children.length * 3));
byId("overview").addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.facet === undefined && dataset.search === undefined) return;
  byId("facet").value = dataset.facet ?? "";
  byId("search").value = dataset.search ?? "";
  showRows();
});

let opened;
const openRow = async (number) => {
  const size = Number(packs[0]?.dataset.size);
  const pack = packs[Math.floor(number / size)];
  const review = pack && (await unpack(pack))[number % size];
  byId("review").innerHTML = review ?? "";
  byId("unpacked").hidden = Boolean(review);
  [opened, byId("overview").hidden, byId("row").hidden] = [number, true, false];
  scrollTo(0, 0);
  const order = (await matching()).map((row) => row.number);
  for (const [id, step] of [["previous", -1], ["following", 1]]) {
    const other = order[order.indexOf(number) + step];
    byId(id).hidden = other === undefined;
    byId(id).href = `#row-${other}`;
  }
};
const route = () => {
  const [, number] = location.hash.match(/^#row-(\d+)$/) ?? [];
  if (number) return Number(number) === opened || openRow(Number(number));
  const target = byId(location.hash.slice(1));
  if (opened === undefined || byId("review").contains(target)) return;
  const last = list.querySelector(`a[href="#row-${opened}"]`);
  [opened, byId("overview").hidden, byId("row").hidden] = [undefined, false, true];
  if (last && target?.id !== "summary") last.focus();
  else target?.scrollIntoView();
};
addEventListener("hashchange", route);
route();
