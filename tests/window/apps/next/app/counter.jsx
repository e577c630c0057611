"use client";

import { useEffect, useState } from "react";

export function Counter() {
  const [state, setState] = useState("Loading");
  useEffect(() => setState("Hydrated"), []);
  return (
    <div>
      <span>State:</span>
      <span>{state}</span>
    </div>
  );
}
