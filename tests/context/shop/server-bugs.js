// Bugs whose cause is in the shop's server. `server.js` says what the fields of a bug are.

import { click, fillAndClick } from "./human.js";

export const PASSWORD = "plum-Tiger-4821";
export const API_KEY = "sk_live_51HxQ7aKd93Lm2Zp8Vb4Nc6";

function shippingOf(order) {
  return order.address.country === "DE" ? 0 : 5;
}

export const serverBugs = {
  "an exception on the framework's error page": {
    html: `<button>Order</button>`,
    script: `onClick(async () => show((await post("/api/order", { item: 7 })).ok ? "Ordered" : "Something went wrong"))`,
    routes: (app) => app.post("/api/order", (request, response) => response.json(shippingOf(request.body))),
    meet: click("Order"),
    symptom: "Something went wrong",
    cause: [/reading 'country'/, /shippingOf \(\S*server-bugs\.js:9/],
  },
  "an exception that only the server's log has": {
    html: `<button>Invoice</button>`,
    script: `onClick(async () => show((await post("/api/invoice", {})).ok ? "Ready" : "Please try later"))`,
    routes: (app) =>
      app.post("/api/invoice", (_, response) => {
        response.status(500).json({ error: "Internal Server Error" });
        console.error(new Error(`column "vat_rate" does not exist`));
      }),
    meet: click("Invoice"),
    symptom: "Please try later",
    cause: [/column "vat_rate" does not exist/, /server-bugs\.js:\d+/],
  },
  "a failure that the server swallows": {
    html: `<label>Email <input></label><button>Invite</button>`,
    script: `onClick(async () => { await post("/api/invite", { to: field() }); show("No mail arrives") })`,
    routes: (app) =>
      app.post("/api/invite", (_, response) => {
        for (let row = 0; row < 200; row++) console.log(`SELECT * FROM members WHERE id = ${row}`);
        console.warn(`mailer: connect ECONNREFUSED 127.0.0.1:1025, api_key=${API_KEY}`);
        for (let row = 0; row < 200; row++) console.log(`SELECT * FROM teams WHERE id = ${row}`);
        response.json({ ok: true });
      }),
    meet: fillAndClick({ Email: "team@example.com" }, "Invite"),
    symptom: "No mail arrives",
    cause: [/ECONNREFUSED 127\.0\.0\.1:1025/],
  },
  "a job that fails after the response": {
    html: `<button>Export</button>`,
    script: `onClick(async () => { await post("/api/export", {}); await fetch("/api/export/end"); show("0 files") })`,
    routes: (app) => {
      app.post("/api/export", (_, response) => response.status(202).json({ job: 4 }));
      app.get("/api/export/end", (_, response) => {
        console.error("job 4: EACCES: permission denied, open '/var/exports/4.csv'");
        response.json({ files: [] });
      });
    },
    meet: click("Export"),
    symptom: "0 files",
    cause: [/EACCES: permission denied/],
  },
  "a GraphQL error under status 200": {
    html: `<button>Reviews</button>`,
    script: `onClick(async () => {
      const { data } = await (await post("/graphql", { query: "query Reviews { products { name reviews { stars } } }" })).json();
      show((data.products[0].reviews?.length ?? 0) + " reviews");
    })`,
    routes: (app) =>
      app.post("/graphql", (_, response) => {
        const products = Array.from({ length: 150 }, (_, id) => ({ id, name: `Product ${id}`, reviews: null }));
        const errors = [{ message: "Cannot return null for non-nullable field Review.stars.", path: ["products", 0] }];
        response.json({ data: { products }, errors });
      }),
    meet: click("Reviews"),
    symptom: "0 reviews",
    cause: [/non-nullable field Review\.stars/],
  },
  "a form post that ends on an error page": {
    html: `<form method="post" action="/login"><label>User <input name="user"></label>
      <label>Password <input name="pw" type="password"></label><button>Sign in</button></form>`,
    routes: (app) =>
      app.post("/login", (request) => {
        console.log("signing in", request.body.user, request.body.pw);
        throw new Error("secretOrPrivateKey must have a value");
      }),
    meet: fillAndClick({ User: "buyer", Password: PASSWORD }, "Sign in"),
    symptom: "must have a value",
    cause: [/POST \/login → 500/, /secretOrPrivateKey must have a value/, /signing in buyer \*\*\*/],
  },
  "a refusal in Chinese, at length": {
    html: `<button>结算</button>`,
    script: `onClick(async () => { await post("/api/settle", { 备注: "请尽快发货，谢谢。".repeat(200) }); show("没有反应") })`,
    routes: (app) =>
      app.post("/api/settle", (_, response) => {
        const items = Array.from({ length: 200 }, (_, id) => ({
          id,
          名称: `龘靐齉爩商品第${id}号`,
          说明: "鬱饕餮纛".repeat(9),
        }));
        response.json({ code: 50013, msg: "库存不足：仓库编号未配置", data: { items } });
      }),
    meet: click("结算"),
    symptom: "没有反应",
    cause: [/库存不足：仓库编号未配置/],
  },
  "a renamed field": {
    html: ``,
    script: `show("Total: " + (await (await fetch("/api/basket")).json()).total / 100)`,
    routes: (app) => app.get("/api/basket", (_, response) => response.json({ items: 2, total_cents: 4100 })),
    symptom: "Total: NaN",
    cause: [/"total_cents":4100/],
  },
  "one odd record among hundreds": {
    html: `<button>Sum</button>`,
    script: `onClick(async () => show("Sum: " + (await (await fetch("/api/prices")).json()).reduce((sum, row) => sum + row.price * 1, 0)))`,
    routes: (app) =>
      app.get("/api/prices", (_, response) =>
        response.json(
          Array.from({ length: 300 }, (_, id) => ({ id, sku: `A-${id}`, price: id === 217 ? "12,50" : id })),
        ),
      ),
    meet: click("Sum"),
    symptom: "Sum: NaN",
    cause: [/"price":"12,50"/],
  },
  "an API that answers with the app's own page": {
    html: `<button>Stock</button>`,
    script: `onClick(() => fetch("/api/v2/stock").then((answer) => answer.json()).catch(() => show("No stock")))`,
    routes: (app) => app.get("/api/v2/stock", (_, response) => response.send("<!doctype html><title>Shop</title>")),
    meet: click("Stock"),
    symptom: "No stock",
    cause: [/GET \/api\/v2\/stock → 200.*\n.*<!doctype html>/],
  },
  "a request that is never answered": {
    html: `<button>Report</button>`,
    script: `onClick(() => { show("Loading…"); fetch("/api/report") })`,
    routes: (app) => app.get("/api/report", () => console.log("waiting for a lock on reports")),
    meet: click("Report"),
    symptom: "Loading…",
    cause: [/GET \/api\/report → no response/],
  },
  "an API on another port without CORS": {
    html: `<button>Rates</button>`,
    script: `onClick(() => fetch(OTHER_ORIGIN + "/api/rates").catch(() => show("No rates")))`,
    routes: (app) => app.get("/api/rates", (_, response) => response.json({ eur: 1 })),
    meet: click("Rates"),
    symptom: "No rates",
    cause: [/\/api\/rates → failed.*CORS/],
  },
  "a response that the browser keeps for an hour": {
    html: `<button>Add one</button>`,
    script: `const count = async () => (await (await fetch("/api/count")).json()).count;
      await count();
      onClick(async () => { await post("/api/add", {}); show("Count: " + (await count())) })`,
    routes: (app) => {
      let count = 0;
      app.get("/api/count", (_, response) => response.set("cache-control", "max-age=3600").json({ count }));
      app.post("/api/add", (_, response) => response.json({ count: ++count }));
    },
    meet: click("Add one"),
    symptom: "Count: 0",
    cause: [/max-age=3600/],
  },
  "a socket's refusal among a flood of ticks": {
    html: `<button>Bid</button>`,
    script: `const socket = new WebSocket("/auction");
      await new Promise((opened) => (socket.onopen = opened));
      let ticks = -Infinity;
      socket.onmessage = ({ data }) => (data.includes("tick") ? ++ticks === 60 && show("No bids") : (ticks = 0));
      onClick(() => socket.send(JSON.stringify({ type: "bid", lot: "17", amount: 5 })))`,
    socket: [
      "/auction",
      (socket) => {
        const ticker = setInterval(() => socket.send(JSON.stringify({ type: "tick", price: Math.random() })), 3);
        socket.on("message", () => socket.send(JSON.stringify({ type: "nack", reason: "lot must be an integer" })));
        socket.on("close", () => clearInterval(ticker));
      },
    ],
    meet: click("Bid"),
    symptom: "No bids",
    cause: [/"lot":"17"/, /lot must be an integer/],
  },
  "an event stream with another field name": {
    html: `<button>Follow</button>`,
    script: `onClick(() => { new EventSource("/api/progress").onmessage = ({ data }) => show(JSON.parse(data).percent + "%") })`,
    routes: (app) =>
      app.get("/api/progress", (_, response) => response.type("text/event-stream").write(`data: {"pct":40}\n\n`)),
    meet: click("Follow"),
    symptom: "undefined%",
    cause: [/"pct":40/],
  },
};
