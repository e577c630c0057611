export const Row = ({ label, value }) => (
  <div className="row">
    <span>{label}</span>
    <span>{value}</span>
  </div>
);
