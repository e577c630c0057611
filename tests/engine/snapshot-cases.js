import { expect, test } from "vitest";
import { refOf } from "./steps.js";

const body = (snapshot) => snapshot.split("\n").filter((line) => /^ *- /.test(line));
export const withoutRefs = (snapshot) =>
  body(snapshot)
    .join("\n")
    .replace(/=e\d+\]/g, "]");
const cursorOf = (snapshot) => snapshot.match(/cursor="(\w+)"/)?.[1];
const rows = (count) =>
  `<table>${Array.from({ length: count }, (_, n) => `<tr><td>row-${n}.<td>名前<td><button>Edit ${n}</button>`).join("")}</table>`;

export function snapshotCases(open) {
  test("roles, names, values and states", async () => {
    const tab = await open(
      `
    <nav aria-label="Main"><a href="/" aria-current="page"><img alt="Home" src="data:,"></a></nav>
    <h2>Your <em>cart</em></h2><div><div><p>Two <b>items</b>,<br>see <a href="#t">terms</a></p></div></div>
    <label>Email <input value="a@b.c" required></label><span id="l" hidden>Secret word</span>
    <input type="password" aria-labelledby="l" value="hunter2"><input placeholder="Find" type="search" disabled>
    <label><input type="checkbox" checked> Gift</label>
    <select title="Size"><option>S<option selected>M</select><textarea aria-label="Note">a\n- button "Fake"</textarea>
    <button aria-label="Close" aria-expanded="false">×</button><div style="cursor: pointer"><b>Card</b></div>
    <div style="cursor: pointer"><button><svg class="lucide lucide-trash size-4"></svg></button></div>
    <details><summary>More</summary>folded</details>
    <table><tr><th>Item<th>Price<tr><td>Tea<td>3</table>
    <p hidden>a</p><p aria-hidden="true">b</p><p style="visibility: hidden">c <i style="visibility: visible">shown</i></p>
    <div style="display: contents"><button>Inside</button></div>`,
      { title: "Shop" },
    );
    const snapshot = await tab.snapshot();
    expect(snapshot).toMatch(/"Shop" http:/);
    expect(withoutRefs(snapshot)).toBe(`- navigation "Main"
  - link "Home" [ref] [current=page]
- heading "Your cart" [level=2]
- text: Two items, see
- link "terms" [ref]
- textbox "Email" [ref] [required]: a@b.c
- textbox "Secret word" [ref] [type=password]: ••••••
- searchbox "Find" [ref] [disabled]
- checkbox "Gift" [ref] [checked]
- combobox "Size" [ref]: M
  - options: S | M
- textbox "Note" [ref]: "a\\n- button \\"Fake\\""
- button "Close" [ref] [collapsed]: ×
- generic [ref]: Card
- button [ref] [icon=lucide-trash]
- group
  - button "More" [ref] [collapsed]
- table
  - row [header]: Item | Price
  - row: Tea | 3
- text: shown
- button "Inside" [ref]`);
  });

  test("a ref stays with its element, and scopes a snapshot, as a selector and a query do", async () => {
    const tab = await open(`<dialog open aria-label="Box"><button>Keep</button></dialog>${rows(50)}`);
    const ref = refOf(await tab.snapshot(), 'dialog "Box"');
    await tab.read(`document.body.prepend(document.createElement("button"))`);
    expect(refOf(await tab.snapshot(), 'dialog "Box"')).toBe(ref);
    expect(withoutRefs(await tab.snapshot({ ref }))).toBe('- dialog "Box" [ref]\n  - button "Keep" [ref]');
    const row = '- row: row-7. | 名前\n  - button "Edit 7" [ref]';
    expect(withoutRefs(await tab.snapshot({ selector: "tr:nth-child(8)" }))).toBe(row);
    expect(withoutRefs(await tab.snapshot({ query: "ROW-7." }))).toBe(`- table\n${row.replace(/^/gm, "  ")}`);
    expect(await tab.snapshot({ query: "zebra" })).toContain('No line contains "zebra"');
    await expect(tab.snapshot({ selector: "video" })).rejects.toThrow("Nothing matches");
    await expect(tab.snapshot({ selector: "a[" })).rejects.toThrow("not a valid CSS selector");
    await expect(tab.snapshot({ cursor: "nope" })).rejects.toThrow("expired");
  });

  test("over budget, the dialog and the viewport come first, and paging gives the rest once", async () => {
    const tab = await open(
      `${rows(600)}<p>${"word ".repeat(3000)}</p><div role="dialog" aria-label="Late">Read me</div>`,
    );
    await tab.read(`document.querySelectorAll("tr")[300].scrollIntoView()`);
    const whole = body(await tab.snapshot({ maxTokens: 1_000_000 }));
    let page = await tab.snapshot({ maxTokens: 1500 });
    expect(page).toMatch(/… \d+ lines\n[\s\S]*row-301\.[\s\S]*dialog "Late"[\s\S]*Left out: \d+ lines/);
    expect(page).not.toContain("row-0.");
    await tab.read(`document.querySelector("tr").remove()`);
    const paged = body(page);
    while (cursorOf(page)) {
      page = await tab.snapshot({ cursor: cursorOf(page), maxTokens: 1500 });
      expect(page.length).toBeLessThan(1500 * 4);
      paged.push(...body(page));
    }
    expect(paged.sort()).toEqual(whole.sort());
    expect(whole.join(" ").match(/word/g)).toHaveLength(3000);
  });

  test("a very large page is complete, and the page's own tasks run during the walk", async () => {
    const tab = await open(`<div style="contain: strict; height: 99px">${rows(10_000)}</div>`);
    await tab.snapshot({ selector: "tr:first-child" });
    // Counts the tasks in which the walk reads styles.
    await tab.read(`{
    const { port1, port2 } = new MessageChannel();
    const read = window.getComputedStyle;
    let waiting = false;
    window.slices = 0;
    port1.onmessage = () => {
      waiting = false;
      window.slices++;
    };
    window.getComputedStyle = (...args) => {
      if (!waiting) port2.postMessage(null);
      waiting = true;
      return read(...args);
    };
    // A clock that races makes the count independent of the machine's speed.
    const now = performance.now.bind(performance);
    performance.now = () => now() * 20;
  }`);
    const snapshot = await tab.snapshot({ maxTokens: 10_000_000 });
    expect(body(snapshot)).toHaveLength(20_001);
    expect(await tab.read("slices")).toBeGreaterThan(5);
  });

  test("deep nesting and broken text do no harm", async () => {
    const tab =
      await open(`<form><input name="children" aria-label="A"><input name="localName" aria-label="B"><input name="getAttribute" aria-label="C"><input name="firstChild" aria-label="D"></form><script>
    let inner = document.body;
    for (let depth = 0; depth < 400; depth++) inner = inner.appendChild(document.createElement("blockquote"));
    inner.append("bottom \\ud83d");
  </script>`);
    const snapshot = await tab.snapshot({ maxTokens: 100_000 });
    expect(snapshot).toContain("blockquote: bottom \ufffd");
    expect(snapshot).toContain('textbox "D"');
  });
}
