// Racks and boards, drawn as tiles.

const SQUARE = 38;

// The reverse of `packed` in packing.py. The first `margin` rows and columns are left for the numbers.
function unpack(text) {
  const [lines, ...lists] = text.split(" ");
  const numbers = lists.map((list) => list.split(","));
  const margin = Math.ceil(Math.max(0, ...numbers.flat().map(({ length }) => length)) / 3);
  const board = { tiles: [], rows: 0, columns: 0, numbers, margin };
  lines.split("/").forEach((line, at) => {
    const row = margin + at;
    let column = margin;
    for (const [, skip, wrong, letter] of line.matchAll(/(\d*)(!?)(\D)/gu)) {
      column += Number(skip);
      board.tiles.push({ row, column, letter, wrong: Boolean(wrong) });
      board.rows = row + 1;
      board.columns = Math.max(board.columns, ++column);
    }
  });
  return board;
}

// The last `added` tiles stand out. Empty places up to `room` keep the rack's height steady.
function drawRack(rack, { added = 0, room = 0 } = {}) {
  const tiles = [...rack];
  return html(
    "div",
    { class: "rack", role: "img", "aria-label": `Rack: ${tiles.join(" ")}` },
    tiles.map((tile, at) =>
      html("b", at < tiles.length - added ? {} : { class: "new" }, tile !== "?" && tile)),
    Array.from({ length: room - tiles.length }, () => html("b", { class: "ghost" })),
  );
}

function drawTile({ letter, wrong }, x, y) {
  const blank = letter !== letter.toUpperCase();
  return svg(
    "g",
    { class: `tile${wrong ? " wrong" : ""}${blank ? " blank" : ""}`, transform: `translate(${x} ${y})` },
    svg("rect", { class: "edge", x: 1.5, y: 4, width: 35, height: 33, rx: 5 }),
    svg("rect", { class: "face", x: 1.5, y: 1, width: 35, height: 33, rx: 5 }),
    blank && svg("circle", { class: "ring", cx: 19, cy: 17.5, r: 14 }),
    svg("text", { x: 19, y: 18 }, letter.toUpperCase()),
    wrong && svg("circle", { class: "badge", cx: 31.5, cy: 6.5, r: 6.5 }),
    wrong && svg("path", { class: "cross", d: "M29 4l5 5m0-5l-5 5" }),
  );
}

// Numbers for the rows and columns of a board whose first square is at x, y. Long ones stand on end.
function drawNumbers({ numbers: [rows = [], columns = []], margin }, x, y) {
  const label = (text, transform, anchor) => text && svg("text", { transform, "text-anchor": anchor }, text);
  const middle = (at) => (at + 0.5) * SQUARE;
  return [
    svg("g", { class: "numbers rows" }, rows.map((text, at) => label(text, `translate(${x - 4} ${y + middle(at)})`, "end"))),
    svg("g", { class: "numbers columns" }, columns.map((text, at) => margin > 1
      ? label(text, `translate(${x + middle(at)} ${y - 4}) rotate(-90)`, "start")
      : label(text, `translate(${x + middle(at)} ${y - 14})`, "middle"))),
  ];
}

function describeBoard({ tiles }) {
  const rows = [];
  for (const tile of tiles) (rows[tile.row] ??= []).push(tile.letter + (tile.wrong ? " (wrong)" : ""));
  return `Board: ${rows.filter(Boolean).map((row) => row.join(" ")).join("; ") || "empty"}`;
}

// The board lies in the middle of at least `frame` squares.
function drawBoard(text, frame = { rows: 3, columns: 7 }, style = "") {
  const board = unpack(text);
  const rows = Math.max(board.rows, frame.rows);
  const columns = Math.max(board.columns, frame.columns);
  const top = Math.floor((rows - board.rows) / 2);
  const left = Math.floor((columns - board.columns) / 2);
  const [firstX, firstY] = [left, top].map((edge) => (board.margin ? edge + board.margin : 0) * SQUARE);
  const squares = [];
  if (rows * columns <= 2500) {
    for (let y = firstY; y < rows * SQUARE; y += SQUARE)
      for (let x = firstX; x < columns * SQUARE; x += SQUARE) squares.push(`M${x + 2} ${y + 2}h34v34h-34z`);
  }
  return svg(
    "svg",
    {
      class: `board ${style}`,
      viewBox: `0 0 ${columns * SQUARE} ${rows * SQUARE}`,
      style: `--rows:${rows};--columns:${columns}`,
      role: "img",
      "aria-label": describeBoard(board),
    },
    svg("path", { class: "square", d: squares.join("") }),
    board.margin > 0 && drawNumbers(board, firstX, firstY),
    board.tiles.map((tile) => drawTile(tile, (left + tile.column) * SQUARE, (top + tile.row) * SQUARE)),
  );
}
