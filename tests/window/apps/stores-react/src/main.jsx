import { configureStore } from "@reduxjs/toolkit";
import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { Component, createContext, useContext, useState } from "react";
import { createRoot } from "react-dom/client";
import { Provider, useSelector } from "react-redux";
import { create } from "zustand";
import styles from "./line.module.css";
import "./shop.css";

window.effects = { renders: 0, getters: 0 };

const rows = Array.from({ length: 100_000 }, (_, id) => ({ id, title: `Row ${id}` }));
const initial = { auth: { user: "Ada", accessToken: "opaque-4711-value" }, cart: { coupon: "SPRING" }, rows };
const store = configureStore({ reducer: () => initial, middleware: () => [] });
const useFilters = create((set) => ({ sort: "price", reverse: () => set({ sort: "-price" }) }));
const Theme = createContext("light");
Theme.displayName = "Theme";

const product = {
  name: "Pears",
  get price() {
    return ++window.effects.getters;
  },
};

function Line({ item }) {
  window.effects.renders++;
  const [quantity, setQuantity] = useState(1);
  const theme = useContext(Theme);
  const bearer = useSelector((state) => state.auth.accessToken);
  const sort = useFilters((state) => state.sort);
  const stock = useQuery({ queryKey: ["stock", 7], queryFn: async () => ({ left: 12 }) });
  return (
    <button type="button" className={`line ${styles.wide}`} onClick={() => setQuantity(quantity + 1)}>
      {item.name} {quantity} {theme} {sort} {bearer.length} {stock.data ? "in stock" : ""}
    </button>
  );
}

class Basket extends Component {
  state = { open: true };
  render() {
    return <Line item={product} />;
  }
}

createRoot(document.getElementById("app")).render(
  <Provider store={store}>
    <QueryClientProvider client={new QueryClient()}>
      <Theme.Provider value="dark">
        <Basket owner="Ada" />
      </Theme.Provider>
    </QueryClientProvider>
  </Provider>,
);
