// Lays long words across each other, in random order, until one attempt uses the whole rack.
// Run it with: scrabble-ref play examples/node greedy
const fs = require("node:fs");
const readline = require("node:readline");

const ATTEMPTS = 300;
const WIDTH = 4096; // a square is row * WIDTH + column

const input = readline.createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function receive() {
  const { value, done } = await input.next();
  const message = done ? { type: "over" } : JSON.parse(value);
  if (message.type === "over") process.exit(0);
  return message;
}

function ask(request) {
  console.log(JSON.stringify(request));
  return receive();
}

// The tiles that are left after taking out `letters`, or null if one is missing.
function without(tiles, letters) {
  for (const letter of letters) {
    if (!tiles.includes(letter)) return null;
    tiles = tiles.replace(letter, "");
  }
  return tiles;
}

// Lay `word` through one tile of the board, touching no other. Return the tiles left, or null.
function cross(board, word, tiles) {
  for (const [square, letter] of board) {
    const index = word.indexOf(letter);
    const left = index < 0 ? null : without(tiles + letter, word);
    if (left === null) continue;
    for (const step of [1, WIDTH]) {
      const squares = [...word].map((_, n) => square + (n - index) * step);
      const free = (at) => at === square || !board.has(at);
      const clear = (at) => at === square || [0, 1, -1, WIDTH, -WIDTH].every((d) => free(at + d));
      if (squares.every(clear) && free(square - step) && free(square + step)) {
        squares.forEach((at, n) => board.set(at, word[n]));
        return left;
      }
    }
  }
  return null;
}

function attempt(words, tiles) {
  const first = words[Math.floor(Math.random() * words.length)];
  const middle = (WIDTH * (WIDTH + 1)) / 2;
  const board = new Map([...first].map((letter, n) => [middle + n, letter]));
  tiles = without(tiles, first);
  for (const word of words) {
    if (!tiles) break;
    if (word.length <= tiles.length + 1 && Math.random() < 0.7) {
      tiles = cross(board, word, tiles) ?? tiles;
    }
  }
  return tiles ? null : board;
}

// A blank is always played as an E, and is written in lower case.
function cellsOf(board, rack) {
  let blanks = rack.split("?").length - 1;
  return [...board].map(([at, letter]) => [
    Math.floor(at / WIDTH),
    at % WIDTH,
    letter === "E" && blanks-- > 0 ? "e" : letter,
  ]);
}

// Return the next draw.
async function playRound(dictionary, draw) {
  const tiles = draw.tiles.replaceAll("?", "E");
  const words = dictionary.filter((word) => without(tiles, word) !== null);
  for (let count = 1; words.length && count <= ATTEMPTS; count++) {
    const board = attempt(words, tiles);
    if (board) {
      const verdict = await ask({ type: "submit", board: cellsOf(board, draw.tiles) });
      if (!verdict.legal) console.error(verdict.message);
      break;
    }
    if (count % 20 === 0) {
      const news = await ask({ type: "poll" });
      if (news.type === "draw") return news;
    }
  }
  return ask({ type: "wait" });
}

async function main() {
  const hello = await receive();
  const shortest = hello.rules.min_word_length;
  const dictionary = fs
    .readFileSync(hello.words, "utf8")
    .split("\n")
    .filter((word) => word.length >= shortest && word.length <= shortest + 4)
    .sort((a, b) => b.length - a.length);
  let draw = await ask({ type: "ready", protocol: 1 });
  for (;;) draw = await playRound(dictionary, draw);
}

main();
