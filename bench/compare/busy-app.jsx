// An app that never rests. Its work goes through all that an idle launcher touches: events, the console and fetch.

import { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

/** Long enough to take in the launcher's batches. */
const UPDATES = 240;
const symbols = Array.from({ length: 400 }, (_, index) => index);

function Quotes() {
  const [tick, setTick] = useState(0);
  return (
    <table onPointerMove={() => setTick(tick + 1)}>
      <tbody>
        {symbols.map((symbol) => (
          <tr key={symbol}>
            <td>Symbol {symbol}</td>
            <td>{((symbol + 1) * (tick + 7)) % 1009}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

flushSync(() => createRoot(document.getElementById("root")).render(<Quotes />));

/** Returns the milliseconds that a fixed amount of work took. */
window.work = async () => {
  const table = document.querySelector("table");
  const start = performance.now();
  for (let update = 0; update < UPDATES; update++) {
    flushSync(() => table.dispatchEvent(new PointerEvent("pointermove", { bubbles: true })));
    console.log("updated", { update, height: table.offsetHeight });
    if (update % 10 === 0) await (await fetch("/quote.json")).json();
  }
  return performance.now() - start;
};
