"use client";

function checkOut() {
  throw new Error("The till is closed");
}

export function Basket({ first, second }) {
  return (
    <div>
      <span>{first}</span>
      <span>{second}</span>
      <button type="button" onClick={checkOut}>
        Check out
      </button>
    </div>
  );
}
