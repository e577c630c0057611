export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>
        {children}
        <script src={process.env.LAUNCHER} async />
      </body>
    </html>
  );
}
