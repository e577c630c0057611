// Bugs whose cause is in the shop's pages. `server.js` says what the fields of a bug are.

import { click, fillAndClick } from "./human.js";

export const SESSION_TOKEN = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJidXllciJ9.c2lnbmF0dXJlLW9mLXRoZS10ZXN0";

export const clientBugs = {
  "a number sent as a string": {
    html: `<label>Quantity <input></label><button>Add</button>`,
    script: `onClick(async () => { await post("/api/cart", { sku: "A-1", qty: field() }); show("0 items") })`,
    routes: (app) =>
      app.post("/api/cart", (_, response) =>
        response.status(422).json({ detail: [{ loc: ["body", "qty"], msg: "Input should be a valid integer" }] }),
      ),
    meet: fillAndClick({ Quantity: "2" }, "Add"),
    symptom: "0 items",
    cause: [/"qty":"2"/, /should be a valid integer/],
  },
  "success shown without a look at the status": {
    html: `<label>Name <input></label><button>Save</button>`,
    script: `onClick(async () => {
      await post("/api/profile", { name: field() }, { authorization: "Bearer ${SESSION_TOKEN}" });
      show("Saved");
    })`,
    routes: (app) =>
      app.post("/api/profile", (_, response) => response.status(403).json({ error: "scope profile:write" })),
    meet: fillAndClick({ Name: "Buyer" }, "Save"),
    symptom: "Saved",
    cause: [/Contradiction: .*"Saved".*POST \/api\/profile → 403/, /profile:write/],
  },
  "JSON sent without its content type": {
    html: `<button>Rename</button>`,
    script: `onClick(async () => { await fetch("/api/list", { method: "PUT", body: '{"title":"Gifts"}' }); show("Untitled") })`,
    routes: (app) => app.put("/api/list", (request, response) => response.sendStatus(request.body?.title ? 200 : 400)),
    meet: click("Rename"),
    symptom: "Untitled",
    cause: [/PUT \/api\/list → 400/, /no content-type/],
  },
  "a token read under the wrong key": {
    html: `<button>Orders</button>`,
    script: `onClick(async () => {
      await fetch("/api/orders", { headers: { authorization: "Bearer " + localStorage.jwt } });
      show("No orders");
    })`,
    routes: (app) => app.get("/api/orders", (_, response) => response.sendStatus(401)),
    meet: click("Orders"),
    symptom: "No orders",
    cause: [/Bearer undefined/],
  },
  "an id that is missing from an address, many steps ago": {
    html: `<label>Note <input></label><button>Next</button>`,
    script: `await fetch("/api/customers/" + new URLSearchParams(location.search).get("id"));
      let page = 0;
      onClick(async () => { await fetch("/api/pages?page=" + ++page); if (page === 12) show("Customer: none") })`,
    routes: (app) => app.get("/api/pages", (request, response) => response.json({ page: request.query.page })),
    async meet(page) {
      for (let times = 0; times < 12; times++) await click("Next")(page);
    },
    symptom: "Customer: none",
    cause: [/GET \/api\/customers\/null → 404/],
  },
  "an exception in a minified bundle": {
    html: `<button>Discount</button><script src="/discount.js"></script>`,
    bundle: [
      "/discount.js",
      `function rateOf(customer) {
        return customer.tier.rate;
      }
      document.querySelector("button").onclick = () => {
        out.textContent = "Discount: none";
        out.textContent = rateOf({ tier: null });
      };`,
    ],
    meet: click("Discount"),
    symptom: "Discount: none",
    cause: [/reading 'rate'/, /src\/discount\.js:2:/],
  },
  "a rejection that nobody handles": {
    html: `<button>Restore</button>`,
    script: `onClick(async () => { show("Empty wish list"); JSON.parse(String({})) })`,
    meet: click("Restore"),
    symptom: "Empty wish list",
    cause: [/\[object Object\].* is not valid JSON/],
  },
  "a handler that is attached twice": {
    html: `<button>Pay</button>`,
    script: `const pay = async () => show((await (await post("/api/charges", { cents: 900 })).json()).count + " charges");
      onClick(() => pay());
      onClick(() => pay())`,
    routes: (app) => {
      let count = 0;
      app.post("/api/charges", (_, response) => response.json({ count: ++count }));
    },
    meet: click("Pay"),
    symptom: "2 charges",
    cause: [/POST \/api\/charges was sent twice/],
  },
  "a stale response that overwrites a newer one": {
    html: `<label>Search <input></label>`,
    script: `document.querySelector("input").oninput = async () => {
      const { hits } = await (await fetch("/api/search?q=" + field())).json();
      show(hits);
      if (hits === "Results for tea") fetch("/api/search/release");
    }`,
    routes: (app) => {
      let release;
      app.get("/api/search", ({ query }, response) => {
        const answer = () => response.json({ hits: `Results for ${query.q}` });
        if (query.q === "t") release = answer;
        else answer();
      });
      app.get("/api/search/release", (_, response) => response.end(release));
    },
    meet: (page) => page.getByLabel("Search").pressSequentially("tea", { delay: 40 }),
    symptom: /Results for t$/,
    cause: [/out of order: GET \/api\/search\?q=t /],
  },
  "a hidden field that is required": {
    html: `<form><input name="vat" aria-label="VAT number" required hidden><button>Register</button></form>`,
    script: `show("Nothing happens")`,
    meet: click("Register"),
    symptom: "Nothing happens",
    cause: [/refused the form.*(VAT number|vat)/],
  },
  "a date moved by the time zone": {
    html: `<label>Day <input type="date"></label><button>Book</button>`,
    script: `onClick(async () => {
      const day = new Date(field() + "T00:00+02:00").toISOString();
      show("See you on " + (await (await post("/api/booking", { day })).json()).day);
    })`,
    routes: (app) => app.post("/api/booking", ({ body }, response) => response.json({ day: body.day.slice(0, 10) })),
    meet: fillAndClick({ Day: "2027-03-05" }, "Book"),
    symptom: "See you on 2027-03-04",
    cause: [/fill .*"2027-03-05"/, /"day":"2027-03-04T22:00/],
  },
  "a picture at a wrong path": {
    html: `<img src="/asset/logo.png" alt="" onerror="out.textContent = 'No logo'">`,
    symptom: "No logo",
    cause: [/\/asset\/logo\.png → (404|failed)/],
  },
  "a send on a socket that has closed": {
    html: `<button>Chat</button>`,
    script: `const socket = new WebSocket("/chat");
      await new Promise((closed) => (socket.onclose = closed));
      onClick(() => { socket.send("hello"); show("Sent") })`,
    socket: ["/chat", (socket) => socket.close(4001, "room is required")],
    meet: click("Chat"),
    symptom: "Sent",
    cause: [/code 4001: room is required/, /was not open/],
  },
  "numbers sorted as text": {
    html: `<button>Sort</button>`,
    script: `onClick(() => show([9, 10, 100].sort().join(" < ")))`,
    meet: click("Sort"),
    symptom: "10 < 100 < 9",
    cause: [/\.sort\(\)/],
  },
};
