import { Slot, Toggle } from "radix-ui";
import { Card } from "./Card.jsx";
import { Delivery } from "./Delivery.jsx";
import { Gallery } from "./Gallery.jsx";

function checkOut() {
  throw new Error("The till is closed");
}

export function App() {
  return (
    <main>
      <h1>Shop</h1>
      <Card title="Basket">
        <p>Free delivery</p>
      </Card>
      <ul>
        <li>First</li>
        <li>Second</li>
        {["Apples", "Pears"].map((fruit) => (
          <li key={fruit}>{fruit}</li>
        ))}
      </ul>
      <button type="button" onClick={checkOut}>
        Check out
      </button>
      <Delivery />
      <Toggle.Root>Gift wrap</Toggle.Root>
      <Slot.Root ref={() => {}}>
        <a href="/help">Help</a>
      </Slot.Root>
      <Gallery />
    </main>
  );
}
