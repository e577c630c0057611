import { useEffect, useState } from "react";

// React reuses each element's fiber for the JSX that takes its place.
export function Delivery() {
  const [loaded, setLoaded] = useState(false);
  useEffect(() => setLoaded(true), []);
  if (!loaded) {
    return (
      <div className="waiting">
        <b>Asking</b>
      </div>
    );
  }
  return (
    <div className="known">
      <b>Tomorrow</b>
    </div>
  );
}
