// The knockout. The bracket is drawn from its first games alone, so it cannot tell of the later ones.

const knockout = report.knockout;
const reveals = knockout?.matches.flatMap((match) => match.games.map((game, at) => ({ match, game, at }))) ?? [];
const PAPER = { width: 640, height: 860 }; // what A4 and Letter both have room for, in pixels
const SMALLEST_ZOOM = 0.5;
const SHOW_KEYS = "Keys: → or Space reveals a game, W plays it first, ← goes back, and Home starts again.";

function drawMatch(pair, games, winner, classes) {
  const side = (name) => html("div", { class: winner && name === winner ? "won" : winner ? "lost" : "" },
    html("span", { class: "seed" }, name && knockout.seeds.indexOf(name) + 1),
    html("span", { class: "who" }, name ?? (winner && "bye")),
    html("span", { class: "pips", "aria-hidden": "true" },
      games.map((game) => (game.winner === null ? "–" : game.winner === name ? "●" : "○"))),
    html("b", {}, games.length > 0 && games.filter((game) => game.winner === name).length));
  return html("li", {}, html("div", { class: `match ${classes}` }, pair.map(side)));
}

// As it stands once `shown` games are known.
function drawBracket(shown, current) {
  const known = reveals.slice(0, shown);
  let lines = knockout.lines;
  const columns = knockout.rounds.map((title, round) => {
    const winners = [];
    const boxes = Array.from({ length: lines.length / 2 }, (_, place) => {
      const pair = lines.slice(2 * place, 2 * place + 2);
      const match = knockout.matches.find((each) => each.round === round + 1 && each.place === place);
      const games = known.filter((each) => each.match === match).map(({ game }) => game);
      const isBye = round === 0 && pair[1] === null;
      winners.push(isBye ? pair[0] : games.length === match?.games.length ? match.winner : null);
      return drawMatch(pair, games, winners.at(-1), isBye ? "bye" : match && match === current ? "now" : "");
    });
    lines = winners;
    return html("section", {}, html("h3", {}, title), html("ol", {}, boxes));
  });
  // On a projector, the rounds that are over make room, but the last three always stay.
  const first = current ? Math.max(0, Math.min(current.round - 1, columns.length - 3)) : 0;
  return html("div", { class: "bracket scroll", style: `--matches:${knockout.lines.length / 2}` }, columns.slice(first));
}

function captionAfter(shown) {
  if (!shown) return knockout.rules;
  const { match, game, at } = reveals[shown - 1];
  const result = game.winner === null ? "is drawn" : `goes to ${game.winner}`;
  const isOver = match.winner !== null && at === match.games.length - 1;
  return [`Game ${at + 1} ${result}. `, isOver && `${match.outcome} `,
    shown === reveals.length &&
      html("strong", {}, knockout.winner === null ? "No later game has been played yet." : `${knockout.winner} wins the knockout.`)];
}

function knockoutView(start) {
  if (!knockout) return null;
  let shown = 0;
  const holder = html("div", { class: "holder" });
  const caption = html("p", { class: "caption", "aria-live": "polite" });
  const upcoming = html("strong", { class: "round" });
  const watch = html("a", {}, "Watch it");

  function show(step) {
    shown = Math.max(0, Math.min(reveals.length, step));
    const next = reveals[shown];
    upcoming.textContent = next ? `Next: ${next.match.players.join(" v ")}, game ${next.at + 1}` : "";
    watch.hidden = !gamesById.has(next?.game.id);
    watch.href = `#final-${next?.game.id}`;
    caption.replaceChildren(html("span", {}, captionAfter(shown)));
    holder.replaceChildren(drawBracket(shown, (reveals[shown - 1] ?? next)?.match));
    fit();
    setAddress(`#show-knockout-${shown}`);
  }

  // The bracket shrinks to fit the window. One that would become too small to read scrolls.
  function fit() {
    const bracket = holder.firstChild;
    bracket.style.zoom = 1;
    const share = Math.min(holder.clientWidth / bracket.scrollWidth, holder.clientHeight / bracket.scrollHeight);
    bracket.style.zoom = share < 1 ? Math.max(0.98 * share, SMALLEST_ZOOM) : 1;
    holder.querySelector(".now")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  // A presenter's remote control sends Page Down and Page Up. A key that is held down reveals one game.
  function onKey(event) {
    const by = { ArrowRight: 1, " ": 1, PageDown: 1, ArrowLeft: -1, PageUp: -1, Home: -shown, w: 0, W: 0 }[event.key];
    if (by === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.repeat || event.type === "keyup") return;
    if (event.key.toLowerCase() !== "w") show(shown + by);
    else if (!watch.hidden) watch.click();
  }

  function open(signal) {
    for (const type of ["keydown", "keyup"]) addEventListener(type, onKey, { signal });
    addEventListener("resize", fit, { signal });
    show(shown || start);
    start = 0;
  }

  const content = html("div", { class: "final knockout" },
    html("div", { class: "controls" },
      button("←", () => show(shown - 1), { "aria-label": "Hide the last game" }),
      button("→", () => show(shown + 1), { "aria-label": "Reveal the next game" }),
      upcoming, watch, document.fullscreenEnabled && button("Full screen", toggleFullScreen),
      html("a", { href: "#top" }, "Leave")),
    knockout.outOfDate && html("p", { class: "notice" }, "This bracket is out of date: the standings have changed since."),
    caption, holder, html("p", { class: "key" }, SHOW_KEYS));
  return { title: "Knockout", content, open };
}

// Where a game of the knockout is the next to be revealed, or `more` games later. Undefined for any other game.
function bracketBefore(id, more = 0) {
  const at = reveals.findIndex(({ game }) => game.id === id);
  return at < 0 ? undefined : `#show-knockout-${at + more}`;
}

// The front page shows the draw, and the results only to a reader who asks for them.
function fillKnockoutSection() {
  const [results, holder] = [document.querySelector("#knockout details"), document.getElementById("bracket")];
  if (!results) return;
  results.querySelectorAll("li").forEach((line, at) => {
    const links = knockout.matches[at].games.map(({ id }, nth) =>
      gamesById.has(id) && [" ", html("a", { class: "whole", href: `#game-${id}` }, `Game ${nth + 1}`)]);
    filled(line, {}, links);
  });
  const draw = () => holder.replaceChildren(drawBracket(results.open ? reveals.length : 0));
  results.addEventListener("toggle", draw);
  addEventListener("beforeprint", () => {
    results.open = true;
    draw();
    const bracket = holder.firstChild;
    bracket.style.width = "max-content";
    holder.style.setProperty("--on-paper", Math.min(1, PAPER.width / bracket.scrollWidth, PAPER.height / bracket.scrollHeight));
  });
  draw();
}
