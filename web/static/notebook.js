// For any agent whose state has `clues`: who is there, what has been found, and the `ending`.

import { $, element, ifChanged } from "./view.js";

export function drawNotebook({ game, call, character }, talkTo) {
  if (!game?.clues || typeof game.clues !== "object") return;
  if (!$("notebook")) {
    const people = element("p", { id: "people", role: "group", ariaLabel: "Talk to" });
    const clues = element("ol", { id: "clues", tabIndex: 0, ariaLabel: "Clues", ariaLive: "polite" });
    const parts = [people, element("h2", {}, "Clues"), clues, element("p", { id: "ending", role: "status" })];
    $("stage").replaceChildren(element("div", { id: "notebook" }, ...parts));
    people.onclick = ({ target }) => target.matches("button") && talkTo(target.value);
  }
  ifChanged("clues", [game], () => {
    const found = Object.entries(game.clues).filter(([, clue]) => clue);
    const lines = found.map(([key, clue]) => element("li", {}, typeof clue === "string" ? clue : key));
    $("clues").replaceChildren(...(lines.length ? lines : [element("li", { className: "hint" }, "No clues yet.")]));
    $("clues").scrollTop = $("clues").scrollHeight;
    $("ending").textContent = game.ending ?? "";
    $("ending").hidden = !game.ending;
  });
  ifChanged("people", [call], () => {
    const { name, characters = [] } = call?.ready ?? {};
    const people = [...(name ? [[name, ""]] : []), ...characters.map((each) => [each, each])];
    $("people").replaceChildren(...people.map(([label, value]) => element("button", { value }, label)));
  });
  [...$("people").children].forEach((each) => (each.ariaPressed = String(each.value === character)));
}
