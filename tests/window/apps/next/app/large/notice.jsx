export async function Notice({ text }) {
  return (
    <aside>
      <b>{text}</b>
      <b>{text.length}</b>
    </aside>
  );
}
