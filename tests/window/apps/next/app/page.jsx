import { Counter } from "./counter.jsx";
import { Basket } from "./parts/basket.jsx";
import { Terms } from "./parts/terms.jsx";

export default function Page() {
  return (
    <main>
      <p>From the server</p>
      <p>Also from the server</p>
      <Counter />
      <Basket first="Apples" second="Pears" />
      <Terms rule="No refunds" />
    </main>
  );
}
