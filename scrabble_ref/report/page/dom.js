// The data, and helpers to show it. Strings only ever become text nodes, never markup.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const gamesById = new Map([...report.games, ...(report.knockout?.replays ?? [])].map((game) => [game.id, game]));

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (value) => (Math.round(value) || 0).toLocaleString("en").replace("-", "−");
const count = (n, thing) => `${number(n)} ${thing}${n === 1 ? "" : "s"}`;
const nameOf = (place) => report.players[place].name;

function duration(microseconds) {
  if (microseconds >= 1e6) return `${(microseconds / 1e6).toFixed(1)} s`;
  return `${(microseconds / 1e3).toFixed(microseconds >= 1e5 ? 0 : microseconds >= 1e3 ? 2 : 3)} ms`;
}

const button = (text, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, text);

// Marks each box that has more to its right. Many systems show no scroll bar to tell of it.
function markOverflow() {
  for (const box of document.querySelectorAll(".scroll"))
    box.classList.toggle("more", box.scrollWidth - box.scrollLeft - box.clientWidth > 16);
}

function playerLink(place) {
  if (!report.players[place].page) return nameOf(place);
  return html("a", { href: `#player-${place + 1}` }, nameOf(place));
}

// A span for each word, so that no line breaks inside a --flag.
const commandBlock = (command) =>
  html("pre", { class: "command" }, command.split(" ").map((word, at) => [at > 0 && " ", html("span", {}, word)]));
