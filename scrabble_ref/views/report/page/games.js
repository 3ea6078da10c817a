// Lists of the games that can be replayed.

const GAMES_AT_FIRST = 12;

function outcome({ players, winner }) {
  const others = players.filter((place) => place !== winner).map(nameOf);
  if (winner === null) return [others.join(" v "), html("span", { class: "soft" }, ", no winner")];
  return [html("strong", {}, nameOf(winner)), others.length ? ` beat ${others.join(", ")}` : " finished"];
}

function gameList(games) {
  const list = html("ul", { class: "list" });
  const more = html("button", { type: "button", onclick: () => showUpTo(list.children.length * 4) });
  function showUpTo(end) {
    for (const game of games.slice(list.children.length, end)) {
      const label = html("span", { class: "fixed" }, `Game ${game.id}`);
      list.append(html("li", {}, html("a", { href: `#game-${game.id}` }, label, html("span", {}, outcome(game)))));
    }
    more.hidden = end >= games.length;
    more.textContent = `Show more (${number(games.length - end)} left)`;
  }
  showUpTo(GAMES_AT_FIRST);
  return html("div", {}, list, more);
}

const gamesOf = (place) => report.games.filter((game) => game.players.includes(place));

function selection() {
  const [included, played] = [report.games.length, count(report.played, "game")];
  const whose = report.private ? " that your player played" : "";
  if (!report.played) return "There are no games to replay.";
  if (included === report.played) return `Every game${whose} can be replayed: ${played}.`;
  return `To keep this file small, ${number(included)} of the ${played}${whose} can be replayed. ` +
    "They were picked for each player in turn until it was full: first the games cited on its page, then " +
    "its wins and its other games alternately. The standings and totals count every game.";
}

function gamesSection() {
  const holder = html("div", {}, gameList(report.games));
  const choose = ({ target }) =>
    holder.replaceChildren(gameList(target.value ? gamesOf(Number(target.value)) : report.games));
  const filter = html(
    "select",
    { "aria-label": "Show the games of", onchange: choose },
    html("option", { value: "" }, "All players"),
    report.players.map(({ name }, place) => html("option", { value: place }, name)),
  );
  return html("div", {}, html("p", { class: "soft" }, selection()), report.played > 0 && filter, holder);
}
