import type { Host } from "../host.ts";
import { button, icon, make } from "../ui/elements.ts";
import { say, type Word } from "../ui/words.ts";

export type View = "cockpit" | "agent";

const ICONS = {
  move: "M6 4h.01M10 4h.01M6 8h.01M10 8h.01M6 12h.01M10 12h.01",
  pick: "M6 13H4a1.5 1.5 0 0 1-1.5-1.5V4A1.5 1.5 0 0 1 4 2.5h7.5A1.5 1.5 0 0 1 13 4v2M7.5 7.5l6.5 2.5-2.8 1.2L10 14z",
  dock: "M4 3h8a1.5 1.5 0 0 1 1.5 1.5v7A1.5 1.5 0 0 1 12 13H4a1.5 1.5 0 0 1-1.5-1.5v-7A1.5 1.5 0 0 1 4 3zM9.5 3v10",
  popOut: "M6.5 3H4.5A1.5 1.5 0 0 0 3 4.5v7A1.5 1.5 0 0 0 4.5 13h7a1.5 1.5 0 0 0 1.5-1.5v-2M9.5 3H13v3.5M13 3 8 8",
  close: "m4 4 8 8M12 4l-8 8",
};

type Tool = Exclude<keyof typeof ICONS, "move">;

export function titleBar(host: Host, actions: Record<Tool, () => void> & { show(view: View): void }) {
  const tool = (name: Tool) => button(host, { class: `tool ${name}` }, icon(ICONS[name]), actions[name]);
  const tab = (view: View) => button(host, {}, "", () => actions.show(view));

  const move = make("button", { type: "button", class: "grip" }, icon(ICONS.move), "aiti");
  const [popOut, close] = [tool("popOut"), tool("close")];
  const [cockpit, agent, pick, dock] = [tab("cockpit"), tab("agent"), tool("pick"), tool("dock")];
  const views = make("div", { class: "views" }, cockpit, agent);
  return {
    element: make("div", { class: "bar" }, move, views, pick, dock, popOut, close),
    grip: move,
    update(state: { view: View; hasAgent: boolean; docked: boolean }) {
      for (const [word, control] of Object.entries({ move, pick, dock, popOut, close })) {
        control.ariaLabel = control.title = say(word as Word);
      }
      if (cockpit.textContent !== say("cockpit")) {
        cockpit.textContent = say("cockpit");
        agent.textContent = say("agent");
      }
      views.hidden = !state.hasAgent;
      pick.hidden = state.view !== "agent";
      cockpit.ariaPressed = String(state.view === "cockpit");
      agent.ariaPressed = String(state.view === "agent");
      dock.ariaPressed = String(state.docked);
      if (host.status.cards) cockpit.dataset.cards = String(host.status.cards);
      else delete cockpit.dataset.cards;
    },
  };
}
