// Error responses in the shape that each framework gives them, with what a context must and must not have of each.

const rails = ["activerecord (8.0.1) lib/active_record/core.rb:253:in 'find'", "app/models/cart.rb:12:in 'Cart#total'"];
const railsRest = Array(60).fill("actionpack (8.0.1) lib/action_controller/metal.rb:252:in 'dispatch'");
const laravelFrames = Array(60).fill({ file: "/srv/vendor/laravel/framework/src/Pipeline.php", line: 183 });
const nodeStack = `TypeError: cart is not iterable
    at total (webpack-internal:///(pages-dir-node)/./lib/cart.js:12:9)
${"    at run (/srv/node_modules/next/dist/server/render.js:70:3)\n".repeat(30)}`;
const pythonTrace = `Traceback (most recent call last):
${'  File "/srv/.venv/lib/python3.12/site-packages/flask/app.py", line 1511, in wsgi_app\n    return self.run()\n'.repeat(9)}  File "/srv/shop.py", line 12, in total
    return cart["sum"] / count
           ~~~~~~~~~~~~^~~~~~~
ZeroDivisionError: division by zero`;
const phoenixText = `# KeyError at POST /cart

Exception:

    ** (KeyError) key :price not found in: %{}
        (elixir 1.17.0) lib/enum.ex:1703: Enum.map/2
        (shop 0.1.0) lib/shop/cart.ex:12: Shop.Cart.total/1
        (phoenix 1.7.14) lib/phoenix/router.ex:484: Phoenix.Router.__call__/5

## Connection details

### Headers

  * user-agent: Mozilla`;

export const ERROR_PAGES = {
  Flask: {
    body: `<!doctype html><title>ZeroDivisionError: division by zero\n // Werkzeug Debugger</title>
      <script>var SECRET = "x7Kq2mWp9ZrT4vLs8NbY";</script><h1>ZeroDivisionError</h1><p>ZeroDivisionError: division by zero</p>
      <h4>File <cite>"/srv/shop.py"</cite>,\n line <em>12</em>,\n in <code>total</code></h4>
      <textarea>${pythonTrace.replaceAll('"', "&#34;")}</textarea><div>The debugger caught an exception</div>`,
    has: ["ZeroDivisionError: division by zero", 'shop.py", line 12, in total: return cart["sum"] / count'],
    lacks: /site-packages|x7Kq/,
  },
  Rails: {
    body: `<!DOCTYPE html><title>Action Controller: Exception caught</title>
      <header><h1>\n ActionController::UnknownFormat\n in CartsController#update\n</h1></header>
      <h2>undefined method &#39;price&#39; for nil</h2><div>Extracted source (around line <strong>#12</strong>):</div>
      <pre>11\n12\n13</pre><p>Rails.root: /srv</p>
      <code>${[...rails, ...railsRest].map((frame) => `<a href="#">\n${frame}\n</a><br>`).join("")}</code>`,
    has: ["UnknownFormat", "undefined method 'price' for nil", "app/models/cart.rb:12"],
    lacks: /actionpack/,
  },
  "Rails, as JSON": {
    body: {
      status: 500,
      error: "Internal Server Error",
      exception: "#<NoMethodError: undefined method 'price' for nil>",
      traces: { "Full Trace": [...rails, ...railsRest].map((trace, id) => ({ exception_object_id: 1, id, trace })) },
    },
    has: ["undefined method 'price' for nil", "app/models/cart.rb:12"],
    lacks: /actionpack/,
  },
  Laravel: {
    body: `<!DOCTYPE html><title>Shop</title><header>Internal Server Error</header>
      <div>Illuminate\\Database\\QueryException</div><div>SQLSTATE[42S22]: Column not found: 1054 Unknown column 'vat'</div>
      <div>PHP 8.3 — Laravel 11</div><div>vendor/laravel/framework/src/Connection.php <span>:825</span></div>
      <div>app/Http/Controllers/CartController.php <span>:12</span></div><h2>Headers</h2><div>user-agent</div>`,
    has: ["Unknown column 'vat'", "CartController.php :12"],
    lacks: /vendor|user-agent/,
  },
  "Laravel, as JSON": {
    body: {
      message: "Division by zero",
      exception: "DivisionByZeroError",
      trace: [...laravelFrames, { file: "/srv/app/Models/Cart.php", line: 12 }, ...laravelFrames],
    },
    has: ["Division by zero", "app/Models/Cart.php:12"],
    lacks: /Pipeline/,
  },
  "Next.js": {
    body: `<!DOCTYPE html><div id="__next"></div><script id="__NEXT_DATA__" type="application/json">${JSON.stringify({
      props: { pageProps: { statusCode: 500 } },
      err: { name: "TypeError", message: "cart is not iterable", stack: nodeStack },
    })}</script>`,
    has: ["cart is not iterable", "at total (lib/cart.js:12:9)"],
    lacks: /node_modules/,
  },
  Phoenix: {
    body: phoenixText,
    has: ["key :price not found", "lib/shop/cart.ex:12"],
    lacks: /router\.ex|Mozilla/,
  },
  "a page of the app's own": {
    body: `<title>Shop</title>${"<li>Menu</li>".repeat(30)}<p>Your voucher is invalid since May</p>`,
    has: ["Your voucher is invalid since May"],
    lacks: /Menu.*Menu/,
  },
};
