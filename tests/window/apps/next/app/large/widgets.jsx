import Link from "next/link";
import { Component, cloneElement, forwardRef, memo, useEffect, useState } from "react";
import { createPortal } from "react-dom";

function createBadge(tone) {
  // biome-ignore lint/correctness/noComponentHookFactories: apps do this
  const Badge = ({ children }) => <mark className={tone}>{children}</mark>;
  Badge.displayName = `Badge(${tone})`;
  return Badge;
}
export const Warning = createBadge("warning");

const withFrame = (Inner) => (props) => (
  <div className="frame">
    <Inner {...props} />
  </div>
);

export const Action = withFrame(
  memo(
    forwardRef((props, ref) => (
      <button ref={ref} type="button">
        {props.label}
      </button>
    )),
  ),
);

const Small = ({ text }) => <div style={{ padding: 4 }}>{text}</div>;
const Large = ({ text }) => <div style={{ padding: 16 }}>{text}</div>;
const SIZES = { small: Small, large: Large };

export function Sized({ size }) {
  const Chosen = SIZES[size];
  return <Chosen text={size} />;
}

export function Tree({ depth }) {
  if (!depth) return <div>Leaf</div>;
  return (
    <div>
      <Tree depth={depth - 1} />
      <Tree depth={depth - 1} />
    </div>
  );
}

export function Floating({ children }) {
  const [mounted, setMounted] = useState(false);
  useEffect(() => setMounted(true), []);
  Array.from({ length: 11_000 }, () => <i key="unshown" />);
  return mounted && createPortal(<div role="note">{children}</div>, document.body);
}

export function Loader({ render }) {
  return <div className="loader">{render("Loaded")}</div>;
}

function renderCell(value) {
  return <td key={value}>{value}</td>;
}

export class Prices extends Component {
  render() {
    return (
      <table>
        <tbody>
          <tr>
            <td>{this.props.name}</td>
            {[1, 2].map(renderCell)}
          </tr>
          <tr>
            <td>{this.props.name}</td>
            <td>{this.props.total}</td>
          </tr>
        </tbody>
      </table>
    );
  }
}

export function Heading({ as: Tag, children }) {
  return <Tag data-truth="here">{children}</Tag>;
}

const Anchor = Link;

export function Menu({ first, second }) {
  return (
    <nav>
      <Anchor data-truth="here" href={first} prefetch={false}>
        {first}
      </Anchor>
      <Anchor data-truth="here" href={second} prefetch={false}>
        {second}
      </Anchor>
    </nav>
  );
}

/** Like a library's, its code has no tag. */
export const Slot = ({ children }) => cloneElement(children, { ref: () => {}, title: "Cloned" });

export function Either({ done, text }) {
  if (done) return <output className={text}>{text}</output>;
  return <output className={`${text}-open`}>{text}</output>;
}

export function Trend({ up }) {
  return up ? (
    <span className="trend">
      <abbr title="Up" />
    </span>
  ) : (
    <span className="trend">
      <abbr title="Down" />
    </span>
  );
}
