import { expect, test } from "vitest";
import { useStage } from "../support/browser.js";

const stage = useStage();

test("DOM commands read an element by selector, xpath, ref or selection", async () => {
  const { exec } = await stage.open(`
    <style>body{margin:0}#box{position:absolute;left:10px;top:20px;width:100px;height:50px;padding:5px}</style>
    <p id="box" class="a b">Hello <b>you</b><i hidden>unseen</i></p><div id="host"></div>
    <script>host.attachShadow({mode:"open"}).innerHTML = "<u>inner</u>"</script>`);
  const found = await exec("DOM.querySelector", { selector: "#box" });
  expect(found).toMatchObject({ tag: "p", text: "Hello you", rect: { x: 10, w: 110 }, attributes: { class: "a b" } });
  for (const target of [{}, { xpath: found.xpath }, { ref: found.ref }]) {
    expect(await exec("DOM.getInnerText", target)).toBe("Hello you");
  }
  expect(await exec("DOM.getOuterHTML", { selector: "b" })).toBe("<b>you</b>");
  expect(await exec("DOM.getInnerText", { selector: "#host >>> u" })).toBe("inner");
  expect(await exec("DOM.getBoxModel")).toMatchObject({ right: 120, bottom: 96, padding: "5px" });
  expect((await exec("DOM.highlight", { selector: "b" })).tag).toBe("b");
  expect(await exec("DOM.getInnerText")).toBe("you");

  for (const alias of ["getInfo", "highlight", "dOM.querySelector"]) {
    expect((await exec(alias, { selector: "#box" })).ref).toBe(found.ref);
  }

  const { children } = await exec("DOM.getDocument", { depth: 2 });
  expect(children.map(({ tag }) => tag)).toEqual(["head", "body"]);
  expect(children[1].children[1]).toEqual({ tag: "p", id: "box", cls: "a b", more: 2 });
});

test("a missing element is an error, and the selection does not stand in for it", async () => {
  const { exec, page } = await stage.open('<p id="keep">kept</p>');
  await exec("DOM.querySelector", { selector: "#keep" });
  await expect(exec("DOM.removeNode", { selector: "#nope" })).rejects.toThrow('No element matches "#nope"');
  await expect(exec("DOM.removeNode", { selector: "p[" })).rejects.toThrow("not a valid CSS selector");
  await expect(exec("DOM.removeNode", { xpath: "//[" })).rejects.toThrow("not an XPath");
  await expect(exec("DOM.removeNode", { ref: "e999" })).rejects.toThrow("e999 is unknown");
  await expect(exec("DOM.removeNode", { selector: "" })).rejects.toThrow('"selector" is empty');
  await expect(exec("DOM.removeNode", { selector: "button" })).rejects.toThrow("No element matches");
  await expect(exec("DOM.setAttribute", { selector: "p" })).rejects.toThrow('"name" is missing');
  await exec("DOM.clearSelection");
  await expect(exec("DOM.removeNode")).rejects.toThrow("none is selected");
  expect(await page.locator("#keep").count()).toBe(1);
});

test("DOM commands change the page, and long results say where they were cut", async () => {
  const { exec, page } = await stage.open(`<ul title="t">${`<li>${"word ".repeat(30)}</li>`.repeat(25)}</ul>`);
  await exec("DOM.setAttribute", { selector: "ul", name: "data-n", value: 3 });
  await exec("DOM.removeAttribute", { selector: "ul", name: "title" });
  await exec("DOM.removeNode", { selector: "li" });
  expect(await page.locator('ul[data-n="3"]:not([title]) li').count()).toBe(24);

  const rows = await exec("DOM.querySelectorAll", { selector: "li" });
  expect(rows).toHaveLength(20);
  expect(rows.at(-1)).toMatchObject({ tag: "li", xpath: "/html/body/ul/li[20]", more: 4 });
  expect(await exec("DOM.querySelectorAll", { selector: "li", limit: 99 })).toHaveLength(24);
  const text = await exec("DOM.getInnerText", { selector: "ul" });
  expect([text.length, text]).toEqual([2000, expect.stringMatching(/\[cut; 3599 characters in all\]$/)]);
  expect(await exec("DOM.getInnerText", { selector: "ul", maxChars: 9999 })).toHaveLength(3599);
});

test("passwords are masked wherever an element is shown", async () => {
  const { call, exec } = await stage.open(`
    <dialog open><input type="password" aria-label="Password" value="hunter22"></dialog>
    <script>document.querySelector("input").props = { value: "hunter22" }</script>`);
  const target = { selector: "input" };
  const results = [
    await exec("DOM.querySelector", target),
    await exec("DOM.getOuterHTML", { selector: "dialog" }),
    await exec("Runtime.getProperties", target),
    await exec("Runtime.evaluate", { expression: 'document.querySelector("input")' }),
    await exec("Input.setValue", { ...target, value: "hunter23" }),
    (await call("self_ui")).json,
  ];
  for (const result of results.map((each) => JSON.stringify(each))) {
    expect(result).toContain("••••••");
    expect(result).not.toContain("hunter2");
  }
});

test("CSS commands read and set styles", async () => {
  const sheet = stage.site.serve("/base.css", "p { color: red }", "text/css");
  const { exec, page } = await stage.open(`<link rel="stylesheet" href="${sheet}">
    <style>main { & > p { top: 1px } } @media (min-width: 9999px) { p { top: 2px } } @layer x { .a { left: 3px } } b { top: 4px }</style>
    <main><p class="a">x</p></main>`);
  const p = { selector: "p" };
  expect(await exec("CSS.getComputedStyle", { ...p, properties: "color, fontSize" })).toEqual({
    color: "rgb(255, 0, 0)",
    fontSize: "16px",
  });
  expect((await exec("CSS.getComputedStyle", p)).display).toBe("block");
  expect(await exec("CSS.getMatchedRules", p)).toEqual([
    { selector: ".a", cssText: "left: 3px;", source: "inline" },
    { selector: "& > p", cssText: "top: 1px;", source: "inline" },
    { selector: "p", cssText: "color: red;", source: stage.site.url + sheet },
  ]);
  expect(await exec("CSS.listStyleSheets")).toEqual([
    { index: 0, href: stage.site.url + sheet, rules: 1 },
    { index: 1, href: null, rules: 4 },
  ]);
  expect(await exec("CSS.getStyleSheetText", { index: 0 })).toBe("p { color: red; }");
  await expect(exec("CSS.getStyleSheetText", { index: 7 })).rejects.toThrow("no style sheet 7");

  await expect(exec("CSS.setStyle", { ...p, styles: { top: "0", color: "bleu" } })).rejects.toThrow("color: bleu");
  const styles = { backgroundColor: "blue !important" };
  expect(await exec("CSS.setStyle", { ...p, styles })).toEqual({ backgroundColor: "rgb(0, 0, 255)" });
  expect(await page.getAttribute("p", "style")).toBe("background-color: blue !important;");
});

test("Input commands reach the app's handlers", async () => {
  const { exec, page } = await stage.open(`
    <form onsubmit="seen.push('submit ' + field.value); return false">
      <input id="field" value="old" onfocus="seen.push('focus')" onblur="seen.push('blur')">
    </form>
    <select><option value="a">A<option value="b">B</select><input type="checkbox">
    <button id="go" onclick="seen.push('click')" onmouseenter="seen.push('hover')">Go</button>
    <button id="ask" onclick="seen.push(confirm('Sure?'))">Ask</button><button id="off" disabled>Off</button>
    <script>seen = []</script>`);
  const field = { selector: "#field" };
  await exec("Input.focus", field);
  expect(await exec("Input.setValue", { ...field, value: "one" })).toMatchObject({ ok: true, value: "one" });
  expect(await exec("Input.type", { ...field, text: "two" })).toMatchObject({ value: "two", len: 3 });
  expect(await exec("Input.insertText", { ...field, text: "!" })).toMatchObject({ value: "two!" });
  await exec("Input.keyPress");
  await exec("Input.blur", field);
  await exec("Input.hover", { selector: "#go" });
  expect(await exec("Input.click", { selector: "#go" })).toBe(true);
  expect((await exec("Input.click", { selector: "#ask" })).dialogs).toEqual(['confirm "Sure?" was accepted.']);
  expect(await page.evaluate("seen")).toEqual(["focus", "submit two!", "blur", "hover", "click", true]);

  await exec("Input.setValue", { selector: "select", value: "b" });
  await exec("Input.setValue", { selector: "[type=checkbox]", value: true });
  expect([await page.inputValue("select"), await page.isChecked("[type=checkbox]")]).toEqual(["b", true]);
  await expect(exec("Input.click", { selector: "#off" })).rejects.toThrow("disabled");
  await expect(exec("Input.focus", { selector: "#off" })).rejects.toThrow("did not take the focus");
});

test("Page commands describe and scroll the page", async () => {
  const inner = stage.site.add("inner", { head: "", title: "Inner" });
  const { exec, page } = await stage.open(`
    <iframe name="own" src="${inner}"></iframe><iframe src="http://localhost:${stage.site.port}${inner}"></iframe>
    <div style="height:5000px"></div><p>end</p>`);
  expect(await exec("Page.getMeta")).toMatchObject({ url: page.url(), title: "Test", readyState: "complete" });
  expect((await exec("Page.getFrameTree")).frameTree.childFrames).toMatchObject([
    { id: "f0", name: "own", title: "Inner", sameOrigin: true },
    { id: "f1", title: null, sameOrigin: false },
  ]);
  expect((await exec("Runtime.evaluate", { expression: "document.title", contextId: 1 })).value).toBe("Inner");
  await expect(exec("Runtime.evaluate", { expression: "1", contextId: 2 })).rejects.toThrow("another origin");

  expect(await exec("Page.scrollTo", { top: 300 })).toEqual({ top: 300, left: 0 });
  await exec("Page.scrollIntoView", { selector: "p" });
  expect(await page.evaluate("scrollY")).toBeGreaterThan(4000);

  await page.evaluate('performance.mark("here")');
  const entries = await exec("Performance.getEntries", { count: 50 });
  expect(entries).toContainEqual({ name: "here", type: "mark", duration: 0, size: null });
  expect(JSON.stringify(entries)).not.toContain("aiti-");
});

test("reload and navigate return once the new document has loaded", async () => {
  const next = stage.site.add("<script>alert('hi')</script>", { title: "Next" });
  const { exec, page } = await stage.open("<script>sessionStorage.loads = +(sessionStorage.loads ?? 0) + 1</script>");
  expect(await exec("Page.reload")).toBe(true);
  expect(await exec("Storage.sessionStorageGet", { key: "loads" })).toEqual({ key: "loads", value: "2" });
  expect(await exec("Page.navigate", { url: "#part" })).toBe(true);
  expect((await exec("Page.getMeta")).url).toMatch(/#part$/);
  await expect(exec("Page.navigate", { url: "javascript:1" })).rejects.toThrow("http or https");
  expect((await exec("Page.navigate", { url: next })).dialogs).toEqual(['alert "hi" was closed.']);
  expect(await exec("Page.getMeta")).toMatchObject({ title: "Next", readyState: "complete" });
  expect(await page.title()).toBe("Next");
});

test("a click that leaves the page still gets its answer", async () => {
  const { exec, page } = await stage.open(`<a href="${stage.site.add("there")}">go</a>`);
  expect(await exec("Input.click", { selector: "a" })).toBe(true);
  await page.getByText("there").waitFor();
});

test("Storage commands read, write and, once granted, clear", async () => {
  const { call, exec, page } = await stage.open('<script>document.cookie = "flavour=oat"</script>');
  await exec("Storage.localStorageSet", { key: "k", value: "v" });
  expect(await page.evaluate("localStorage.k")).toBe("v");
  expect(await exec("Storage.localStorageGet", { key: "k" })).toEqual({ key: "k", value: "v" });
  expect(await exec("Storage.cookies")).toBe("flavour=oat");

  const clear = { cmd: "Storage.localStorageClear" };
  const { questionId } = (await call("page_exec", clear, { maxWaitSeconds: 0 })).json;
  const reply = { status: "answered", value: { approved: true } };
  await stage.bridge.human("questions/reply", { id: questionId, reply });
  expect((await call("page_exec", { ...clear, questionId })).isError).toBe(false);
  expect(await exec("Storage.localStorageGet", { key: "k" })).toEqual({ key: "k", value: null });
});

const FORM = `
  <label>Name <input id="outside"></label>
  <div class="modal"><div role="dialog"><h2>New user</h2>
    <label>Name * <input id="who"></label><label>Nickname <input></label>
    <div><label>Role</label><div><select id="job"><option>Guest<option>Admin</select></div></div>
    <label><input type="checkbox" id="active"> Active</label>
    <button onclick="saved = [who.value, job.value, active.checked, outside.value]">Save</button><button>Save as draft</button>
  </div></div>
  <dialog><button>Closed</button></dialog><script>saved = null</script>`;

test("self_ui lists the open dialog, and form_fill fills and submits it", async () => {
  const { call, page } = await stage.open(FORM);
  expect((await call("self_ui")).json.dialogs).toMatchObject([
    {
      title: "New user",
      fields: [
        { label: "Name *", selector: "#who", type: "text", value: "" },
        { label: "Nickname" },
        { label: "Role", type: "select", value: "Guest" },
        { label: "Active", type: "checkbox", value: false },
      ],
      buttons: ["Save", "Save as draft"],
    },
  ]);
  const fields = [
    { label: "Name", value: "Ada" },
    { label: "role", value: "Admin" },
    { selector: "#active", value: "true" },
  ];
  const { json } = await call("form_fill", { dialog: "new user", fields, button: "Save" });
  expect(json).toMatchObject({ foundDialog: true, title: "New user", filled: 3, missed: 0, clicked: true });
  expect(await page.evaluate("saved")).toEqual(["Ada", "Admin", true, ""]);
});

test("form_fill does not submit a form that it could not fill", async () => {
  const { call, page } = await stage.open(FORM);
  const fields = [
    { label: "Age", value: "3" },
    { label: "Name", value: "Ada" },
  ];
  const { isError, json } = await call("form_fill", { fields, button: "Save" });
  expect(isError).toBe(true);
  expect(json).toMatchObject({
    filled: 1,
    missed: 1,
    clicked: false,
    error: expect.stringMatching(/No field matches "Age"/),
  });
  expect((await call("form_fill", { dialog: "Billing", button: "Save" })).json.error).toContain(
    'There are: "New user"',
  );
  expect(await page.evaluate("saved")).toBe(null);
});

test("a value chooses among radio buttons, and one that fits nothing is an error", async () => {
  const { call, exec, page } = await stage.open(`<form id="order">
    <label><input type="radio" name="gift" value="yes"> Wrapped</label>
    <label><input type="radio" name="gift" value="no"> Plain</label>
    <label><input type="checkbox" name="news" checked> News</label></form>`);
  const fill = async (...fields) => (await call("form_fill", { fields })).json;
  const sent = () => page.evaluate("Object.fromEntries(new FormData(order))");
  await fill({ selector: "[name=gift]", value: "no" }, { label: "News", value: "unchecked" });
  expect(await sent()).toEqual({ gift: "no" });
  await fill({ label: "Wrapped", value: true });
  expect(await sent()).toEqual({ gift: "yes" });
  expect(await exec("Input.setValue", { selector: "[name=gift]", value: "plain" })).toMatchObject({ value: true });
  const { error, missed } = await fill({ selector: "[name=gift]", value: "Boxed" }, { label: "News", value: "never" });
  expect(missed).toBe(2);
  expect(error).toMatch(/There are: "Wrapped", "Plain".*Pass true or false/s);
  expect(await sent()).toEqual({ gift: "no" });
});

test("form_fill takes a legend, a styled checkbox and a link, and tells when the browser refuses the form", async () => {
  const { call, page } = await stage.open(`<dialog open><form id="order" method="dialog">
    <fieldset><legend>Size</legend><label><input type="radio" name="size" value="s"> Small</label>
      <label><input type="radio" name="size" value="l"> Large</label></fieldset>
    <label><input type="checkbox" name="agree" hidden> Agree</label><label>City <input required></label>
    <button>Save</button><a onclick="this.closest('dialog').close()">Cancel</a></form></dialog>`);
  const fields = [
    { label: "Size", value: "Large" },
    { label: "Agree", value: true },
  ];
  expect((await call("form_fill", { fields, button: "Save" })).json).toMatchObject({
    filled: 2,
    clicked: true,
    invalid: [expect.stringContaining('textbox "City"')],
  });
  expect(await page.evaluate("Object.fromEntries(new FormData(order))")).toEqual({ size: "l", agree: "on" });
  await call("form_fill", { button: "Cancel" });
  expect((await call("self_ui")).json.dialogs).toEqual([]);
});

test("form_fill tells of the download that its button starts, and of the error that it throws", async () => {
  const { call } = await stage.open(`<a id="file" download="order.csv" href="data:,1"></a>
    <button onclick="file.click()">Export</button><button onclick="throw new Error('no coupon')">Apply</button>`);
  expect((await call("form_fill", { button: "Export" })).json.notes).toEqual(["download: order.csv"]);
  expect((await call("form_fill", { button: "Apply" })).json.notes).toEqual([expect.stringContaining("no coupon")]);
});

test("Input.click tells of the error that its click throws", async () => {
  const { exec } = await stage.open(`<button onclick="throw new Error('no coupon')">Apply</button>`);
  const { notes } = await exec("Input.click", { selector: "button" });
  expect(notes).toEqual([expect.stringMatching(/^console error: .*no coupon/)]);
});

test("a fill step takes the words for on and off that Input.setValue takes", async () => {
  const { call, page } =
    await stage.open(`<input type="checkbox" id="gift"><input type="radio" name="r" id="yes" value="yes">
    <input type="radio" name="r" id="no" value="no">`);
  const fill = (selector, value) => call("page_act", { steps: [{ do: "fill", selector, value }] });
  await fill("#gift", "yes");
  await fill("#yes", "no");
  expect((await fill("#gift", "perhaps")).text).toContain("This field is on or off");
  expect(await page.evaluate(() => [...document.querySelectorAll(":checked")].map(({ id }) => id))).toEqual([
    "gift",
    "no",
  ]);
});

test("a misspelt argument is refused, and the selected element does not take the target's place", async () => {
  const tab = await stage.open("<p>keep</p><b>drop</b>");
  await tab.exec("DOM.querySelector", { selector: "p" });
  expect(await tab.call("page_exec", { cmd: "DOM.removeNode", args: { selecter: "b" } })).toMatchObject({
    isError: true,
    json: { error: "DOM.removeNode has no `selecter`. It takes selector, xpath, ref." },
  });
  expect(await tab.page.locator("p, b").count()).toBe(2);
});
