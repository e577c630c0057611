import { createContext, forwardRef, memo, Suspense, useContext, useState } from "react";
import { createPortal } from "react-dom";

const Step = createContext(0);
const hoisted = <hr />;

function Counter() {
  return <i>{useContext(Step)}</i>;
}

// Each returns another tag of the same kind at one step, and is then only passed through on the way to `Counter`.
const Late = memo(function Late({ done }) {
  if (done) {
    return (
      <div>
        <Counter />
      </div>
    );
  }
  return (
    <div>
      <Counter />
    </div>
  );
});

function Status({ step }) {
  if (step === 0) return <p className="idle">{step}</p>;
  if (step === 1) return <p className="busy">{step}</p>;
  return <p className="done">{step}</p>;
}

const Field = forwardRef(function Field({ label, ...rest }, ref) {
  return (
    <label>
      {label}
      <input ref={ref} {...rest} />
    </label>
  );
});

function Action({ children, onClick }) {
  return (
    <button type="button" className="action" onClick={onClick}>
      {children}
    </button>
  );
}

function Rows({ items, render }) {
  return <ol>{items.map(render)}</ol>;
}

function Heading({ level, children }) {
  const Tag = `h${level}`;
  return <Tag data-truth="here">{children}</Tag>;
}

function Banner({ step }) {
  const note = <small>Note {step}</small>;
  return step % 2 ? note : <Counter />;
}

function Pair({ step }) {
  return (
    <>
      <dt>Step</dt>
      <dd>{step}</dd>
      <dt>Next</dt>
      <dd>{step + 1}</dd>
    </>
  );
}

function Links({ step }) {
  return [1, 2].map((each) => (
    <a key={each} href={`#${each}`}>
      {step}
    </a>
  ));
}

function renderBadge(text) {
  return <span className="badge">{text}</span>;
}

export function Gallery() {
  const [step, setStep] = useState(0);
  return (
    <Step.Provider value={step}>
      <div className="gallery">
        <Action onClick={() => setStep(step + 1)}>Next step</Action>
        <output>Step {step}</output>
        {hoisted}
        <Late done={step >= 1} />
        <Late done={step >= 2} />
        <Status step={step} />
        <Field label="名前 🙂" name="name" />
        <Rows items={["a", "b"]} render={(item) => <li key={item}>{item + step}</li>} />
        <Heading level={3}>Dynamic</Heading>
        <h3>Fixed</h3>
        <Banner step={step} />
        <dl>
          <Pair step={step} />
        </dl>
        <Links step={step} />
        {renderBadge("New")}
        {step % 2 ? (
          <span className="odd" title="An odd step, which is written on a line of its own" />
        ) : (
          <span className="even" title="An even step, which is written on a line of its own" />
        )}
        <Suspense fallback={null}>
          <svg width="10" height="10" aria-hidden="true">
            <path d="M0 0h10" />
          </svg>
        </Suspense>
        {createPortal(<aside>Elsewhere</aside>, document.body)}
      </div>
    </Step.Provider>
  );
}
