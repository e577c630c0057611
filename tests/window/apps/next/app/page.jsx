import { Counter } from "./counter.jsx";

export default function Page() {
  return (
    <main>
      <p>From the server</p>
      <p>Also from the server</p>
      <Counter />
    </main>
  );
}
