// A small game on the public client. It owns its state: the keeper only tells it what to do.

import { converse } from "./connection.js";
import { element } from "./view.js";

const CHORE_PAY = 5;
const COINS_SHOWN = 30;
const TOPICS = ["Tobin's wet boots by the fire", "Tobin's unpaid tab", "whether the stew is too thin"];
const QUIET_MS = 25000;
const LINES = 4;

// Mouth shapes for the 15 Oculus visemes: half its width, how far it opens, and if teeth show.
const MOUTHS = {
  sil: [11, 0, 0], PP: [9, 0, 0], FF: [11, 3, 1], TH: [11, 5, 1], DD: [11, 6, 1],
  kk: [11, 8, 1], CH: [8, 7, 1], SS: [12, 4, 1], nn: [11, 5, 1], RR: [7, 6, 0],
  aa: [11, 15, 1], E: [13, 9, 1], ih: [13, 6, 1], oh: [7, 13, 0], ou: [5, 8, 0],
};

const RULES = {
  sell: (state, { item }, count = 1) => ({
    gold: state.gold - count * (state.stock.find(({ name }) => name === item)?.price ?? 0),
    stock: state.stock.map((ware) => (ware.name === item ? { ...ware, left: ware.left - count } : ware)),
  }),
  open_door: () => ({ door: "open" }),
  close_door: () => ({ door: "closed" }),
  pay_for_chores: (state) => ({ gold: state.gold + CHORE_PAY }),
};

export class Tavern {
  static WELCOME = "Welcome to the Lantern. What can I get you?";
  static FIRST_STATE = {
    gold: 12,
    door: "closed",
    stock: [
      { name: "ale", price: 3, left: 4 },
      { name: "mead", price: 5, left: 2 },
      { name: "stew", price: 4, left: 3 },
      { name: "bread", price: 1, left: 5 },
      { name: "wine", price: 20, left: 1 },
    ],
  };

  #scene;
  #gold = element("b", { id: "gold" });
  #bought = element("span", { id: "bought" });
  #hint = element("p", { id: "quest", className: "hint" });
  #speaker = "Mira";
  #knowsSecret = false;
  #state = {};
  #menu = element("ul", { id: "menu", ariaLabel: "For sale" });

  static async open(stage) {
    const drawing = await (await fetch(new URL("tavern.svg", import.meta.url))).text();
    const tavern = new Tavern();
    tavern.#scene = new DOMParser().parseFromString(drawing, "image/svg+xml").documentElement;
    const purse = element("p", { id: "purse", role: "status" }, "You have ", tavern.#gold, tavern.#bought);
    stage.replaceChildren(tavern.#scene, element("div", { id: "board" }, purse, tavern.#menu, tavern.#hint));
    return tavern;
  }

  /** They bicker when asked, and once in each silence. */
  follow(call) {
    let [timer, hasBickered] = [null, false];
    const bicker = () => {
      hasBickered = true;
      TOPICS.push(TOPICS.shift());
      converse(["Tobin", "Mira"], TOPICS.at(-1), LINES);
    };
    const wait = () => {
      clearTimeout(timer);
      if (!hasBickered) timer = setTimeout(bicker, QUIET_MS);
    };
    call.on("action", ({ name }) => name === "bicker" && bicker());
    call.on("topic", ({ name }) => {
      this.#knowsSecret ||= name === "secret" && this.#state.helped;
      this.showState(this.#state);
    });
    call.on("transcript", ({ text }) => (text ? ((hasBickered = false), clearTimeout(timer)) : wait()));
    call.on("reply.started", ({ character }) => (clearTimeout(timer), this.#showSpeaker(character ?? "Mira")));
    call.on("reply.done", () => (wait(), this.#showSpeaker(null)));
    call.on("close", () => clearTimeout(timer));
  }

  /** The change that an action or its undoing makes, as a merge patch. */
  patchFor({ type, name, args, amended_args }, state) {
    if (type === "action.undo") return name === "sell" ? RULES.sell(state, args, -1) : undefined;
    // "No, the mead" takes the earlier sale back.
    const refund = name === "sell" && amended_args ? RULES.sell(state, amended_args, -1) : {};
    return RULES[name]?.({ ...state, ...refund }, args);
  }

  showState({ gold, door, stock, helped }) {
    this.#gold.textContent = `${gold ?? 0} gold`;
    this.#part("door").classList.toggle("open", door === "open");
    const coins = Math.max(0, Math.min(COINS_SHOWN, Number(gold) || 0));
    this.#part("coins").replaceChildren(
      ...Array.from({ length: coins }, (_, n) =>
        this.#use("coin", Math.floor(n / 6) * 19, -(n % 6) * 4),
      ),
    );
    const wares = (Array.isArray(stock) ? stock : []).filter(Boolean).slice(0, 6);
    this.#menu.replaceChildren(...wares.map((ware) => this.#menuRow(ware, gold)));
    const bought = Tavern.FIRST_STATE.stock.flatMap(({ name, left }) => {
      const count = left - wares.find((ware) => ware.name === name)?.left;
      return count > 0 ? [`, ${count} ${name}`] : [];
    });
    this.#bought.textContent = bought.join("");
    this.#hint.textContent = !helped
      ? "Mira has a secret. Wash her dishes first."
      : this.#knowsSecret
        ? "You know where the bell is. Well done!"
        : "Mira trusts you now. Ask for her secret.";
    this.#state = { gold, door, stock, helped };
  }

  #showSpeaker(name) {
    this.showViseme("sil");
    this.#speaker = name ?? this.#speaker;
    this.#scene.querySelectorAll(".person").forEach((each) => each.classList.toggle("speaks", each.id === name));
  }

  showAction({ type, name, args }) {
    if (name !== "sell") return;
    if (type === "action.undo") return this.#part("served").replaceChildren();
    const served = this.#use(this.#part(`ware-${args.item}`) ? `ware-${args.item}` : "ware-ale", 0, 0);
    served.classList.add("arrives");
    this.#part("served").replaceChildren(served);
  }

  showViseme(viseme) {
    const mouth = this.#part(this.#speaker)?.querySelector(".mouth");
    if (!mouth || mouth.dataset.viseme === viseme) return;
    mouth.dataset.viseme = viseme;
    const [half, gap, teeth] = MOUTHS[viseme];
    const smile = viseme === "sil" ? 6 : 2;
    const [top, bottom] = [smile - gap * 0.6, smile + gap * 1.1];
    mouth.querySelector(".lips").setAttribute(
      "d",
      `M${-half} 0C${-half * 0.7} ${top} ${half * 0.7} ${top} ${half} 0` +
        `C${half * 0.7} ${bottom} ${-half * 0.7} ${bottom} ${-half} 0Z`,
    );
    mouth.querySelector(".teeth").setAttribute(
      "d",
      teeth ? `M${-half * 0.5} ${top * 0.62 + 1.6}H${half * 0.5}` : "",
    );
  }

  #menuRow({ name, price, left }, gold) {
    const stock = element("span", { className: "hint" }, left > 0 ? `, ${left} left` : ", sold out");
    const line = element("li", {}, element("b", {}, `${name}`), ` ${price} gold`, stock);
    line.dataset.ware = name;
    line.classList.toggle("out", !(left > 0 && price <= gold));
    return line;
  }

  #use(id, x, y) {
    return this.#svg("use", { href: `#${id}`, x, y });
  }

  #svg(tag, attributes) {
    const made = document.createElementNS(this.#scene.namespaceURI, tag);
    Object.entries(attributes).forEach(([key, value]) => made.setAttribute(key, value));
    return made;
  }

  #part(id) {
    return this.#scene.getElementById(id);
  }
}
