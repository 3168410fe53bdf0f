// Sorts a table.sortable by any column. A blank cell comes last in both directions.
const collator = new Intl.Collator(undefined, { numeric: true });
const compare = (a, b) => (isNaN(a) || isNaN(b) ? collator.compare(a, b) : a - b);
for (const heading of document.querySelectorAll("table.sortable thead th:not(:empty)")) {
  const button = document.createElement("button");
  button.type = "button";
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const keyed = [...body.rows].map((row) => {
      const cell = row.cells[heading.cellIndex];
      return [cell.dataset.sort ?? cell.textContent.trim(), row];
    });
    keyed.sort(([a], [b]) => (a && b ? sign * compare(a, b) : !a - !b));
    body.replaceChildren();
    for (const [, row] of keyed) body.append(row);
  });
}
