// Paper does not scroll, so a table with many columns is printed as several, each with the column of names.

const COLUMNS_ON_PAPER = { ".grid": 20, ".timeline table": 12 };

function splitWideTables() {
  for (const [selector, most] of Object.entries(COLUMNS_ON_PAPER)) {
    const table = document.querySelector(selector);
    const columns = table ? table.rows[0].cells.length - 1 : 0;
    if (columns <= most) continue;
    const width = Math.ceil(columns / Math.ceil(columns / most));
    const parts = Array.from({ length: Math.ceil(columns / width) }, (_, part) => {
      const copy = table.cloneNode(true);
      for (const row of copy.rows)
        row.replaceChildren(row.cells[0], ...[...row.cells].slice(1 + part * width, 1 + (part + 1) * width));
      return copy;
    });
    const holder = html("div", {}, parts);
    table.replaceWith(holder);
    addEventListener("afterprint", () => holder.replaceWith(table), { once: true });
  }
}

addEventListener("beforeprint", splitWideTables);
