// Whether a person could get at a target, and where the pointer lands on it.

import { expect, test } from "vitest";
import { button, click, failure, field, HITS, press, take } from "./steps.js";

export function reachCases(open, stage) {
  test("what a box hides is marked, is not scrolled to, and fails each step with that box's name", async () => {
    const tab = await open(`${HITS}<body style="overflow-x: hidden">
      <header id="bar" style="display: flex; width: 200px; overflow: hidden"><nav style="min-width: 400px">Menu</nav>
        <button>Pay</button><input aria-label="Code"></header>
      <div id="card" style="height: 40px; overflow: clip"><p style="height: 90px">Text</p><button>More</button></div>
      <div id="outer" style="height: 50px; overflow: hidden"><div style="height: 200px; overflow: auto">
        <div style="height: 900px"></div><button>Last</button></div></div>
      <iframe scrolling="no" srcdoc="<div style='height: 900px'></div><button>Framed</button>"></iframe>
      <button style="margin-left: 3000px">Wide</button>`);
    const outline = await tab.snapshot();
    for (const name of ["Pay", "More", "Last", "Wide"]) expect(outline).toMatch(new RegExp(`"${name}".*\\[clipped]`));
    const cause = (step) => failure(tab, { ...step, timeout: 0 });
    for (const step of [
      click("Pay"),
      { do: "fill", ...field("Code"), value: "1" },
      { do: "scroll", text: "Pay" },
      { do: "wait", text: "Pay" },
      { do: "drag", text: "Text", to: { text: "Pay" } },
    ]) {
      expect(await cause(step)).toMatch(/is clipped by <header#bar>, which hides its overflow \(200×/);
    }
    expect(await cause(click("More"))).toContain("clipped by <div#card>");
    expect(await cause(click("Last"))).toContain("clipped by <div#outer>");
    expect(await cause(click("Framed"))).toContain("clipped by its frame");
    expect(await cause(click("Wide"))).toMatch(/clipped by the viewport.*overflow-x: hidden/);
    expect(await tab.act({ do: "scroll", value: "right" })).toContain("did not scroll, as its overflow is hidden");
    expect(await tab.read("[hits, bar.scrollLeft, outer.scrollTop, scrollX]")).toEqual([[], 0, 0, 0]);
  });

  test("what escapes a box, shows in part, scrolls inside it or follows the wheel is reached", async () => {
    const tab = await open(`${HITS}<style>.box { height: 60px; overflow: hidden } .gap { height: 900px }</style>
      <div class="box"><div class="gap"></div><button style="position: absolute; top: 2000px">Escapes</button></div>
      <div class="box"><div style="height: 55px"></div><button style="display: block; height: 300px">Sliver</button></div>
      <div class="box"><div style="height: 400px; overflow: auto"><div class="gap"></div><button>Inner</button><div class="gap"></div></div></div>
      <div dir="rtl" style="overflow: auto"><button style="margin-right: 3000px">Reversed</button></div>
      <div style="height: 60px; overflow: auto; scale: 0.5 -0.5"><div class="gap"></div><button>Mirrored</button></div>
      <div class="box" onwheel="this.scrollTop += event.deltaY / 2; return false"><div class="gap"></div><button>Wheel</button></div>`);
    const names = ["Escapes", "Sliver", "Inner", "Reversed", "Mirrored", "Wheel"];
    expect((await tab.snapshot()).match(/"\w+"(?=.*\[clipped])/g)).toEqual(['"Wheel"']);
    await tab.act(...names.map((name) => click(name)));
    expect(await take(tab)).toEqual(names);
    await tab.read(
      "[...document.querySelectorAll('.box')].at(-1).scrollTop = 0; onpointerup = ({ target }) => hits.push(target.textContent)",
    );
    await tab.act({ do: "drag", text: "Mirrored", to: { text: "Wheel" } });
    // After a real release, the browser also clicks what holds both ends.
    expect((await take(tab))[0]).toBe("Wheel");
  });

  test("the rows that aiti's own wheel moves into and out of sight are no part of the report", async () => {
    const rows = Array.from({ length: 50 }, (_, row) => `<p><button>Row ${row}</button></p>`).join("");
    const tab = await open(`<div style="height: 90px; overflow: hidden" onclick="event.target.disabled = true"
      onwheel="this.scrollTop += event.deltaY; return false">${rows}</div>`);
    const changes = (await tab.act(click("Row 40"))).match(/^[~+-] .*/gm);
    expect(changes).toEqual([expect.stringMatching(/^~ button "Row 40" \[ref=e\d+] \[disabled]/)]);
  });

  test("what shows under the pointer, follows another scrollbar or lies in a page that scrolls by script is reached", async () => {
    const far = (name) => `<div style="height: 900px"></div><button>${name}</button>`;
    const tab = await open(`${HITS}<body style="overflow: hidden">
      <style>.box { height: 60px; overflow: hidden } nav.box:hover { overflow: auto } .card:hover button { translate: 0 -900px }</style>
      <nav class="box">${far("Sidebar")}</nav><div class="box card">${far("Card")}</div>
      <div class="box" id="frozen">${far("Frozen")}</div>
      <div class="box" style="overflow: auto" onscroll="frozen.scrollTop = this.scrollTop">${far("Cell")}</div>
      <div class="box" onwheel="this.scrollTop += event.deltaY; event.stopPropagation()">${far("Awaited")}</div>
      ${far("Page")}<div role="dialog" aria-label="Terms" style="position: fixed; inset: 30%" hidden></div>`);
    await tab.act(click("Sidebar"), click("Card"), click("Frozen"), { do: "wait", text: "Awaited" });
    await tab.read("document.querySelector('[role=dialog]').hidden = false");
    expect(await failure(tab, click("Page", { timeout: 0 }))).toMatch(/does not scroll while dialog "Terms"/);
    await tab.read("document.querySelector('[role=dialog]').remove(); onwheel = (turn) => scrollBy(0, turn.deltaY)");
    await tab.act(click("Page"));
    expect(await take(tab)).toEqual(["Sidebar", "Card", "Frozen", "Page"]);
  });

  test("a target is freed from a fixed header, and found with display: contents and in turned frames", async () => {
    const inner = stage.site.serve(
      "/turned",
      `<body style="margin: 0"><div style="height: 600px"></div><button style="margin-left: 150px; width: 12px; height: 12px; padding: 0"
        aria-label="Turned" onclick="top.hits.push([event.offsetX, event.offsetY].every((px) => Math.abs(px - 4) <= 2))"></button>`,
      "text/html",
    );
    const tab = await open(`${HITS}<div style="position: fixed; inset: 0 0 30%; background: white">Header</div>
      <div style="height: 2000px"></div><button>Under</button><div style="height: 2000px"></div>
      <button style="display: contents">Boxless</button><div style="height: 2000px"></div>
      <div style="rotate: 20deg; width: 400px"><iframe style="transform: rotate(100deg) scale(1.2, 0.9); border: 7px solid; padding: 5px"
        srcdoc="<iframe style='scale: -1 1' src='${inner}'></iframe>"></iframe></div><div style="height: 2000px"></div>`);
    await tab.act(click("Under"), click("Boxless"), click("Turned"));
    expect(await take(tab)).toEqual(["Under", "Boxless", true]);
  });

  test("a target that a script sways for ever is clicked", async () => {
    const tab = await open(`${HITS}<button id="buoy">Buoy</button><script>
      let frames = 0;
      (function sway() { buoy.style.translate = "0 " + (frames++ % 997) / 200 + "px"; requestAnimationFrame(sway) })();
    </script>`);
    await tab.act(click("Buoy", { timeout: 20_000 }));
    expect(await take(tab)).toEqual(["Buoy"]);
  });

  test("a target is clicked once it has stopped, whatever moves it", async () => {
    const tab = await open(`<style>@keyframes pulse { to { scale: 1.1 } }</style><div id="above"></div>
      <button id="mover" style="position: relative; left: 0" onclick="hits.push(isMoving())">Mover</button>
      <button style="animation: pulse 1s infinite" onclick="hits.push('pulse')">Pulse</button>
      <script>
        hits = [];
        const animate = (element, keyframes, duration) => {
          const animation = element.animate(keyframes, duration);
          isMoving = () => animation.playState === "running";
          return animation.ready.then(() => {});
        };
        const steps = (schedule) => new Promise((begun) => {
          let count = 0;
          isMoving = () => count < 25;
          const step = () => {
            mover.style.left = ++count + "px";
            if (count === 3) begun();
            if (isMoving()) schedule(step);
          };
          step();
        });
      </script>`);
    for (const start of [
      "steps(requestAnimationFrame)",
      "steps((step) => setTimeout(step, 20))",
      "animate(mover, { translate: '200px' }, 500)",
      "animate(above, { height: ['0px', '200px'] }, 500)",
    ]) {
      await tab.read(start);
      await tab.act(click("Mover", { timeout: 30_000 }));
    }
    await tab.act(click("Pulse"));
    await tab.read("animate(mover, { translate: '900px' }, 600000)");
    expect(await failure(tab, click("Mover", { timeout: 0 }))).toContain("is still moving");
    expect(await take(tab)).toEqual([false, false, false, false, "pulse"]);
  });

  test("a still target waits for no frame", async () => {
    const tab =
      await open(`<style>@keyframes spin { to { rotate: 1turn } }</style><p style="animation: spin 1s infinite">o</p>
      <button onclick="out.textContent = ids.push(frame(() => {}))">Still</button><p id="out"></p><script>ids = []; const frame = requestAnimationFrame.bind(window)</script>`);
    await tab.act(click("Still"), click("Still"), click("Still"), { do: "wait", value: 0 });
    // A frame that aiti asks for takes an id.
    expect(await tab.read("ids")).toEqual([1, 2, 3]);
  });

  test("`at` places both ends of a drag, also far inside a box that scrolls", async () => {
    const tab =
      await open(`<div id="tool" style="width: 50px; height: 50px" onpointerdown="ends.push(event.offsetX, event.offsetY)"></div>
      <div style="height: 200px; overflow: auto"><div id="sheet" style="width: 5000px; height: 5000px"
        onpointerup="ends.push(event.offsetX, event.offsetY, event.shiftKey)"></div></div><script>ends = []</script>`);
    const drag = (at) => ({ do: "drag", selector: "#tool", at: "5,6", to: { selector: "#sheet", at } });
    await tab.act({ ...drag("300,40"), modifiers: "Shift" }, drag("2000,3000"));
    expect(await take(tab, "ends")).toEqual([5, 6, 300, 40, true, 5, 6, 2000, 3000, false]);
    expect(await failure(tab, { ...drag("6000,1"), timeout: 0 })).toMatch(/lies outside <div#sheet>.*5000×5000/);
    expect(await take(tab, "ends")).toEqual([]);
  });

  test("the menu keys open the app's menu, and modifiers choose several options of a select", async () => {
    const tab = await open(`<button oncontextmenu="menus++; return false">File</button><button>Plain</button>
      <select id="many" multiple><option>A<option>B<option>C<option>D</select><script>menus = 0</script>`);
    await tab.act(press("ContextMenu", button("File")), press("Shift+F10"));
    expect(await tab.read("menus")).toBe(2);
    expect(await tab.act(click("Plain", { button: "right" }))).toContain("left the context menu to the browser");
    const option = (name, modifiers) => ({ do: "click", role: "option", name, modifiers });
    await tab.act(option("A"), option("C", "Shift"), option("B", "Mod"));
    expect(await tab.read("[...many.selectedOptions].map(({ value }) => value)")).toEqual(["A", "C"]);
  });
}
