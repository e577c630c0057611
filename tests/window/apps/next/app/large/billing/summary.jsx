export function Summary() {
  return <p className="summary">Nothing is due</p>;
}
