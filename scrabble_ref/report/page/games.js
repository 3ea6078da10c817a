// Lists of the games that can be replayed. A filter is { player, rival, result }, and may lack any of them.

const GAMES_AT_FIRST = 12;
const author = report.private ? report.players.findIndex(({ page }) => page) : -1;

function outcome({ players, winner, note = "" }) {
  const others = players.filter((place) => place !== winner).map(nameOf);
  if (winner === null) return [others.join(" v "), html("span", { class: "soft" }, `, no winner${note}`)];
  return [html("strong", {}, nameOf(winner)), others.length ? ` beat ${others.join(", ")}` : ` finished${note}`];
}

function gameList(games, final) {
  const list = html("ul", { class: "list" });
  const more = button("", () => {
    const shown = list.children.length;
    showUpTo(shown * 4);
    list.children[shown].firstChild.focus({ preventScroll: true });
  });
  function showUpTo(end) {
    for (const game of games.slice(list.children.length, end)) {
      list.append(html("li", {}, html("a", { href: `#${final ? "final" : "game"}-${game.id}` },
        html("span", { class: "fixed" }, `Game ${game.id}`),
        html("span", {}, final ? game.players.map(nameOf).join(" v ") : outcome(game)))));
    }
    more.hidden = end >= games.length;
    more.textContent = `Show more (${number(games.length - end)} left)`;
  }
  showUpTo(GAMES_AT_FIRST);
  return html("div", {}, list, more);
}

// Against a rival, "lost" means that the rival won, as in the grid. A win by a third player is "neither".
function resultOf({ winner }, { player, rival }) {
  if (winner === player) return "won";
  return winner !== null && winner === (rival ?? winner) ? "lost" : "neither";
}

const matches = (game, filter) =>
  [filter.player, filter.rival].every((place) => place === undefined || game.players.includes(place)) &&
  (!filter.result || filter.result === resultOf(game, filter));

// How many such games were played, with or without a replay. Undefined for a rival that the page does not list.
function gamesPlayed({ player, rival, result }) {
  if (player === undefined) return report.played;
  const { page, wins, games, no_winner } = report.players[player];
  const row = rival === undefined
    ? [rival, wins, games, games - wins - no_winner]
    : page.rivals.find(([place]) => place === rival);
  if (!row) return undefined;
  const [, won, all, lost] = row;
  return { won, lost, neither: all - won - lost }[result] ?? all;
}

function tellOfMissing(included, played) {
  const why = "left out to keep this file small.";
  if (played === undefined) {
    const cut = report.games.length < report.played;
    return `${count(included, "such game")} can be replayed.${cut ? ` Others may have been ${why}` : ""}`;
  }
  if (!played) return "No such game was played.";
  if (included === played) return `${count(played, "game")}.`;
  return `${number(included)} of ${count(played, "game")} can be replayed. ` +
    `${number(played - included)} ${played - included === 1 ? "was" : "were"} ${why}`;
}

function selection() {
  const [included, played] = [report.games.length, count(report.played, "game")];
  const whose = report.private ? " that your player played" : "";
  if (!report.played) return "There are no games to replay.";
  if (included === report.played) return `Every game${whose} can be replayed.`;
  return `To keep this file small, ${number(included)} of the ${played}${whose} can be replayed. ` +
    "They were picked for each player in turn until it was full: first the games cited on its page, then " +
    "its wins and its other games alternately. The standings and totals count every game.";
}

// Each menu's options, as [value, text]. Names are in alphabetical order, which tells nothing of a final.
function optionsFor({ player, rival }) {
  const named = (places, prefix = "") => [...places]
    .filter((place) => place !== undefined)
    .map((place) => [place, prefix + nameOf(place)])
    .sort(([, a], [, b]) => a.localeCompare(b, "en", { numeric: true }));
  const rivals = report.players[player]?.page.rivals.map(([place]) => place) ?? [];
  const [lost, neither] = rival === undefined ? ["Lost", "No winner"] : ["Lost to this rival", "Neither won"];
  return {
    player: author >= 0 ? named([author]) : [[undefined, "All players"], ...named(report.players.keys())],
    rival: [[undefined, "Any rival"], ...named(new Set([...rivals, rival]), "against ")],
    result: [[undefined, "Any result"], ["won", "Won"], ["lost", lost], ["neither", neither]],
  };
}

// A list of games with a menu for each of `filters`.
function gameFinder(first, { filters = ["player", "rival", "result"], final = false, onChange } = {}) {
  if (!report.played) return null;
  const filter = { player: author >= 0 ? author : undefined, ...first };
  const [summary, holder] = [html("p", { class: "soft", role: "status" }), html("div")];
  const menus = filters.map((name) =>
    html("select", { name, "aria-label": `Filter by ${name}`, onchange: ({ target }) => choose(target) }));

  function choose({ name, selectedIndex }) {
    [filter[name]] = optionsFor(filter)[name][selectedIndex];
    if (filter.player === undefined) filter.rival = filter.result = undefined;
    if (filter.rival === filter.player) filter.rival = undefined;
    update();
    onChange?.(filter);
  }

  function update() {
    const [options, games] = [optionsFor(filter), report.games.filter((game) => matches(game, filter))];
    for (const menu of menus) {
      menu.replaceChildren(...options[menu.name].map(([, text]) => html("option", {}, text)));
      menu.selectedIndex = options[menu.name].findIndex(([value]) => value === filter[menu.name]);
      menu.disabled = menu.name !== "player" && filter.player === undefined;
    }
    summary.textContent = tellOfMissing(games.length, gamesPlayed(filter));
    holder.replaceChildren(gameList(games, final));
  }

  update();
  return html("div", {}, html("div", { class: "filters" }, menus), summary, holder);
}

const gamesSection = () => html("div", {}, html("p", { class: "soft" }, selection()), gameFinder({}));

function listAddress({ player, rival, result }) {
  const part = (word, place) => (place === undefined ? "" : `-${word}-${place + 1}`);
  return `#games${part("of", player) || "-of-all"}${part("against", rival)}${result ? `-${result}` : ""}`;
}

function listView(filter) {
  const { player, rival } = filter;
  if (player !== undefined && !report.players[player]?.page) return null;
  if (rival !== undefined && (!report.players[rival] || rival === player)) return null;
  return { title: "Games", content: gameFinder(filter, { onChange: (chosen) => setAddress(listAddress(chosen)) }) };
}

const finalsView = () => ({
  title: "Show a final",
  content: [
    html("p", { class: "lead" }, "Pick a game. It fills the window, and nothing tells its result until it happens."),
    gameFinder({}, { filters: ["player", "rival"], final: true }) ?? html("p", {}, selection()),
  ],
});
