// The address after the # chooses what is shown, so that Back works and every view has a link.

const overview = document.getElementById("overview");
const viewHolder = document.getElementById("view");
const reportTitle = document.title;
let view = null;

function viewFor(hash) {
  const player = hash.match(/^#player-(\d+)$/);
  const game = hash.match(/^#game-(\d+)(?:-round-(\d+)|-(end))?$/);
  const absent = (title, why) => ({ title, content: [html("p", {}, why)] });
  if (player) return playerView(player[1] - 1) ?? absent("No such page", "This report has no page for that player.");
  if (!game) return null;
  return gameView(Number(game[1]), game[2] ?? game[3]) ?? absent(`Game ${game[1]} is not in this report`, selection());
}

function route() {
  view?.close?.();
  view = viewFor(location.hash);
  overview.hidden = Boolean(view);
  viewHolder.hidden = !view;
  document.title = view ? `${view.title} · ${reportTitle}` : reportTitle;
  if (view) {
    const heading = html("h1", { tabindex: -1 }, view.title);
    viewHolder.replaceChildren(html("div", {}, heading, view.content));
    view.open?.(); // once it is on the page and can be measured
    heading.focus({ preventScroll: true });
    scrollTo(0, 0);
  } else {
    viewHolder.replaceChildren();
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }
}

document.getElementById("games").append(gamesSection());
addEventListener("hashchange", route);
addEventListener("keydown", (event) => view?.onKey?.(event));
route();
