//! The functions that an exported test may need. Each is written out only where it is used.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Secret,
    Words,
    Row,
    Shown,
    DragBy,
    Errors,
    Network,
}

const SECRET: &str = r#"function secret(name«: string») {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name} in the environment.`);
  return value;
}
"#;

const WORDS: &str = r#"/** Matches whole words in the same case, so "Saved" is not found in "Unsaved" or "Not Saved". */
function words(text«: string») {
  const escaped = text.trim().replace(/[$()*+./?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+");
  const start = /^\w/.test(text) ? "(?<!\\w|\\d[.,]|([Nn]ot|\\b[Nn]o|n't)( be| been)? )" : "";
  const end = /\w$/.test(text) ? "(?!\\w|[.,]\\d)" : "";
  return new RegExp(start + escaped + end);
}
"#;

const ROW: &str = r#"/** The row of a list or a table, or else the card, that shows this text. */
function row(page«: Page», text«: string») {
  const marked = "self::li or self::tr or self::article or @role='row' or @role='listitem' or @role='treeitem'";
  const card = "count(*) > 1 and (@class = preceding-sibling::*[1]/@class or @class = following-sibling::*[1]/@class)";
  const path = `ancestor-or-self::*[${marked}][1] | self::*[not(ancestor-or-self::*[${marked}])]/ancestor::*[${card}][1]`;
  return page.getByText(text, { exact: true }).locator(`xpath=${path}`);
}
"#;

const SHOWN: &str = r#"/** What a field holds, or the text of any other element. */
function shown(locator«: Locator») {
  return locator.evaluate((element«: HTMLElement») => {
    const field = (element instanceof HTMLLabelElement && element.control) || element;
    if (field instanceof HTMLSelectElement) return Array.from(field.selectedOptions, ({ label }) => label).join(", ");
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value;
    return element.innerText.replace(/\s+/g, " ").trim();
  });
}
"#;

const DRAG_BY: &str = r#"async function dragBy(locator«: Locator», path«: [number, number][]», position«?: { x: number; y: number }») {
  await locator.hover({ position });
  const box = await locator.boundingBox();
  if (!box) throw new Error("The element to drag is not visible.");
  const from = position ?? { x: box.width / 2, y: box.height / 2 };
  const { mouse } = locator.page();
  await mouse.down();
  for (const [x, y] of path) await mouse.move(box.x + from.x + x, box.y + from.y + y, { steps: 10 });
  await mouse.up();
}
"#;

const ERRORS: &str = r#"/** Uncaught errors and console errors, without the browser's own line for a failed API call or icon. */
function recordErrors(page«: Page») {
  const errors«: string[]» = [];
  const files = new Set«<string>»();
  page.on("request", (request) => /^(script|stylesheet|image)$/.test(request.resourceType()) && files.add(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    const isLoad = message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && (!isLoad || files.has(message.location().url))) errors.push(message.text());
  });
  return errors;
}
"#;

const NETWORK: &str = r#"function recordNetwork(page«: Page») {
  let requests«: Request[]» = [];
  const inFlight = new Set«<Request>»();
  page.on("request", (request) => {
    if (request.isNavigationRequest() && !request.frame().parentFrame()) inFlight.clear();
    if (/^(document|fetch|xhr)$/.test(request.resourceType())) inFlight.add(request);
    if (!request.redirectedFrom()) requests.push(request);
  });
  page.on("response", (response) => inFlight.delete(response.request()));
  page.on("requestfailed", (request) => inFlight.delete(request));
  async function statusOf(request«?: Request»)«: Promise<string>» {
    if (!request) return "not sent";
    const next = request.redirectedTo();
    return next ? statusOf(next) : `${(await request.response())?.status() ?? "failed"}`;
  }
  // A navigation may end the document before it draws.
  const nextFrame = () => page.evaluate(() => new Promise(requestAnimationFrame)).catch(() => {});
  return {
    /** Waits until every request has its response, and the page has drawn it. */
    async settled() {
      await nextFrame();
      await expect.poll(() => Array.from(inFlight, (request) => request.url())).toEqual([]);
      await nextFrame();
    },
    /** The latest such request must end with the status, after redirects. It then counts no more. */
    async expectStatus(method«: string», fits«: (url: URL) => boolean», status«: string», options«?: { timeout: number }») {
      const isAsked = (request«: Request») => [request.method(), "*"].includes(method) && fits(new URL(request.url()));
      await expect
        .poll(() => statusOf(requests.filter(isAsked).pop()), { message: `${method} ${fits}`, ...options })
        .toMatch(new RegExp(`^${status.replace("xx", "..")}$`));
      requests = requests.filter((request) => !isAsked(request));
    },
  };
}
"#;

impl Helper {
    /// Its name, and its source with TypeScript's parts between `«` and `»`.
    fn template(self) -> (&'static str, &'static str) {
        match self {
            Self::Secret => ("secret", SECRET),
            Self::Words => ("words", WORDS),
            Self::Row => ("row", ROW),
            Self::Shown => ("shown", SHOWN),
            Self::DragBy => ("dragBy", DRAG_BY),
            Self::Errors => ("recordErrors", ERRORS),
            Self::Network => ("recordNetwork", NETWORK),
        }
    }

    pub fn name(self) -> &'static str {
        self.template().0
    }

    pub fn names_type(self, name: &str) -> bool {
        self.template().1.contains(&format!("«: {name}"))
    }

    pub fn source(self, typed: bool) -> String {
        self.template().1.split(['«', '»']).step_by(if typed { 1 } else { 2 }).collect()
    }
}
