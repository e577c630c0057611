import { defineStore } from "pinia";

export const useCart = defineStore("cart", {
  state: () => ({ items: ["Pears"], apiKey: "opaque-4711-value", sizes: new Map([["Pears", 2]]) }),
  getters: { size: (state) => state.items.length, unused: () => ++window.effects.getters },
});
