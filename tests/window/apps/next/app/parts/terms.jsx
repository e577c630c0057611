export function Terms({ rule }) {
  return (
    <footer>
      <p>{rule}</p>
    </footer>
  );
}
