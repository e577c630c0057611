"use client";

import * as parts from "./index.js";

const { Action, BillingRow, Either, Floating, Heading, Loader, Menu, Prices, ShippingRow, Sized, Slot, Tree, Warning } =
  parts;

export function Everything() {
  Array.from({ length: 11_000 }, () => <i key="unshown" />);
  return (
    <section>
      <Heading as="h2">Parts</Heading>
      <BillingRow label="Tax" value={2} />
      <ShippingRow label="Postage" value={5} />
      <Warning>Low stock</Warning>
      <Action label="Order" />
      <Sized size="small" />
      <Sized size="large" />
      <Tree depth={2} />
      <Loader render={(state) => <div>{state}</div>} />
      <Prices name="Pears" total={3} />
      <Menu first="/a" second="/b" />
      <Slot>
        <kbd>Enter</kbd>
      </Slot>
      <parts.Trend up={false} />
      <Either done text="Paid" />
      <ul>
        {["One", "Two"].map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
      <ul>
        {["Three"].map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
      <Floating>
        <p>Floating</p>
      </Floating>
    </section>
  );
}
