// A click on a heading sorts its table: ascending, then descending, then as it was.
const sortKey = (cell) => {
  const text = cell.textContent.trim();
  if (["", "-", "unavailable"].includes(text) || / failed$/.test(text)) return null;
  const number = cell.classList.contains("label") ? NaN : parseFloat(text.replace(/^[<\[]/, ""));
  if (Number.isNaN(number)) return text;
  return text.startsWith("<") ? number / 2 : number;
};

// Cells without a value stay last in both directions.
const compare = (a, b, direction) => {
  if (a === null || b === null) return (a === null) - (b === null);
  if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
  return direction * (typeof a === "number" ? a - b : a.localeCompare(b, "en", { numeric: true }));
};

for (const table of document.querySelectorAll("table")) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = document.createElement("button"); // so that the keyboard reaches it too
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => {
      const before = heading.getAttribute("aria-sort");
      const direction = { ascending: -1, descending: 0 }[before] ?? 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      table.classList.toggle("sorted", direction !== 0);
      const keyed = rows.map((row) => [sortKey(row.cells[column]), row]);
      if (direction) {
        heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
        keyed.sort(([a], [b]) => compare(a, b, direction));
      }
      body.append(...keyed.map(([, row]) => row));
    });
  });
}
