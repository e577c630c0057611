import { Summary } from "./billing/summary.jsx";
import { Everything } from "./everything.jsx";
import { Help } from "./help.jsx";
import { Notice } from "./notice.jsx";

function Legal({ children }) {
  return (
    <footer>
      <small>Legal</small>
      {children}
    </footer>
  );
}

export default function Page() {
  return (
    <main>
      <h1>Large</h1>
      {/* React takes stacks of the first 10,000 elements only. */}
      {Array.from({ length: 11_000 }, () => <i key="unshown" />).length}
      <Notice text="Late" />
      <Summary />
      <Legal>
        <p>Terms</p>
      </Legal>
      <Help />
      <Everything />
    </main>
  );
}
