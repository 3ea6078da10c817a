// The head-to-head grid, which report.html draws.

const grid = document.querySelector(".grid");

// The arrow keys move between the grid's links, as Tab would need a press for each of hundreds.
function moveInGrid(event) {
  const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
  if (down === undefined || event.altKey || event.metaKey) return;
  const next = (cell) => grid.rows[cell.parentNode.rowIndex + down]?.cells[cell.cellIndex + right];
  let cell = next(event.target.closest("td, th"));
  while (cell && !cell.querySelector("a")) cell = next(cell);
  cell?.querySelector("a").focus();
  event.preventDefault();
}

// In a large grid the column's number is out of sight, so the score under the pointer names both players.
function nameScore({ target }) {
  const cell = target.closest("td:not(.none)");
  if (!cell?.cellIndex) return;
  const [player, rival] = [cell.parentNode.rowIndex, cell.cellIndex].map((at) => grid.rows[0].cells[at].title);
  cell.title = `${player} ${cell.textContent.trim()} ${rival}`;
}

// A grading has no grid.
grid?.addEventListener("keydown", moveInGrid);
grid?.addEventListener("mouseover", nameScore);
