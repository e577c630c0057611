// Generated from src/protocol and src/tools/commands.rs by scripts/generate. Do not edit.

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type ErrorCode = "invalid" | "unauthorized" | "forbidden" | "not_found" | "conflict" | "too_large" | "unavailable" | "sign_in_link_spent" | "unknown_pairing_code" | "text_too_long" | "page_gone" | "page_frozen" | "page_unresponsive" | "page_left_during_call" | "message_not_waiting" | "question_closed" | "file_outside_project" | "no_editor" | "tree_busy" | "files_changed";

export type Project = string;

export type Status = "pending" | "delivered" | "consumed" | "ok" | "error" | "cancelled";

export type Sender = "window" | "agent" | "page";

export type MessageKind = "user_message" | "user_answer" | "page_error" | "agent_answer" | "agent_summary" | "agent_error" | "agent_notice" | "agent_tool";

export type Message = { seq: number, id: string, 
/**
 * Shared by the copies of one push, and by a streamed answer and its drafts.
 */
group: string, kind: MessageKind, from: Sender, 
/**
 * `None` while the message waits for an agent, or for the human to choose one.
 */
agentKey: string | null, agentId: string | null, sessionId: string | null, pageId: string | null, url: string | null, ref: string | null, text: string, 
/**
 * What the human typed, where expansion changed it.
 */
typed: string | null, detail: string | null, payload: JsonValue | null, at: string, status: Status, };

export type Attachment = { tag: string, content: Attached, };

export type Attached = { "element": Picked } | { "error": PageError } | { "answer": string } | { "image": AttachedImage };

export type Image = { 
/**
 * In base64.
 */
data: string, mimeType: string, };

export type NewImage = { 
/**
 * A PNG or JPEG file, in base64.
 */
data: string, };

export type StoredImage = { id: string, width: number, height: number, };

export type AttachedImage = { 
/**
 * The name of its file.
 */
name?: string, 
/**
 * The width and height that it had, if it was made smaller.
 */
scaledFrom?: [number, number], 
/**
 * The colour that fills what was transparent.
 */
backdrop?: string, 
/**
 * The human drew on it.
 */
marked?: boolean, area?: PageArea, 
/**
 * The area was drawn from the DOM, and is not the screen's pixels.
 */
redrawn?: boolean, id: string, width: number, height: number, };

export type SentImage = { tag: string, 
/**
 * Absent unless it shows an area of the page.
 */
redrawn?: boolean, id: string, width: number, height: number, };

export type PageArea = { 
/**
 * In the viewport.
 */
rect: Rect, 
/**
 * What a captured picture spans: the viewport with its scrollbar.
 */
windowWidth: number, 
/**
 * What a redrawn picture spans: the viewport without its scrollbar.
 */
viewportWidth: number, elements: Array<Picked>, 
/**
 * How many further elements lie in it.
 */
unlisted: number, pageId: string, url: string, };

export type Rect = { x: number, y: number, w: number, h: number, };

export type Source = { framework?: string, component?: string, file?: string, line?: number, lineKind?: LineKind, 
/**
 * The tags that may have made the element, likeliest first, where no single one stands out.
 */
candidates?: Array<FileLine>, 
/**
 * Asks the bridge to check the line, or to find one. It is not for agents.
 */
markup?: Markup, };

export type LineKind = "inferred" | "component" | "use";

export type FileLine = { file: string, line: number, };

export type Markup = { element: MarkupNode, 
/**
 * Nearest first, and without their children.
 */
ancestors: Array<MarkupNode>, previous?: MarkupNode, 
/**
 * The path of the document's address.
 */
path: string, 
/**
 * The file that the page names for the element.
 */
template?: string, 
/**
 * When that file had last changed at the pick, in ms. The page's line holds only for that version.
 */
modified?: number, };

export type MarkupNode = { tag: string, 
/**
 * A value that was cut ends in `…`, and so does such a `text`.
 */
attributes: { [key in string]: string }, 
/**
 * Its own text nodes, without those of its children.
 */
text: string, 
/**
 * The first few of `child_count`.
 */
children: Array<MarkupNode>, childCount: number, 
/**
 * How many of its parent's children have its tag, and which of them it is, from 0.
 */
alike: number, position: number, };

export type Picked = { tag: string, role: string, name: string, text: string, ref: string, selector: string, xpath: string, rect: Rect, docRect: Rect, attributes: { [key in string]: string }, computed: { [key in string]: string }, usedAt: Source | null, pageId: string, url: string, framework?: string, component?: string, file?: string, line?: number, lineKind?: LineKind, 
/**
 * The tags that may have made the element, likeliest first, where no single one stands out.
 */
candidates?: Array<FileLine>, 
/**
 * Asks the bridge to check the line, or to find one. It is not for agents.
 */
markup?: Markup, };

export type PageError = { kind: string, message: string, stack: string, pageId: string, at: string, };

export type MessageContext = { text: string, steps: number, 
/**
 * Those that did not fail.
 */
requests: number, failedRequests: number, errors: number, 
/**
 * Contradictions, and a build error.
 */
warnings: number, };

export type ContextRequest = { pageId: string, 
/**
 * The draft's, whose picks decide which items of a long response are shown.
 */
attachments: Array<Attachment>, };

export type ContextPreview = { 
/**
 * `None` where the page has recorded nothing.
 */
context: MessageContext | null, };

export type ContextChoice = boolean | string;

export type Fingerprint = { 
/**
 * In UTF-16 units.
 */
length: number, hash: number, 
/**
 * Short, or a mere word or number. It counts only where it stands alone, and not within an id or a price.
 */
plain: boolean, };

export type Device = { userAgent: string, screen: string, viewport: string, dpr: number, touch: boolean, online: boolean, cores: number, mem: number | null, lang: string, tz: string, webdriver: boolean, };

export type PageFacts = { url: string, title: string, hidden: boolean, focused: boolean, framed: boolean, frameworks: Array<string>, device: Device, code?: { loadedAt: number, 
/**
 * Earlier errors are of code that may have been fixed.
 */
errorsSince: number, }, };

export type PageEntry = { "type": "navigation" } & NavigationRow | { "type": "request" } & RequestRow | { "type": "frame" } & FrameRow | { "type": "log" } & LogRow | { "type": "step" } & StepRow;

export type Dropped = { navigation: number, request: number, frame: number, log: number, step: number, };

export type NavigationRow = { ts: number, url: string, 
/**
 * The browser's word: `navigate`, `reload` or `back_forward`; within a document, `push`, `replace` or `traverse`.
 */
how: string, sameDocument: boolean, };

export type LogRow = { ts: number, level: string, text: string, count: number, 
/**
 * For errors: `error`, `unhandledrejection`, `resource`, `policy` or `console.error`.
 */
kind?: string, stack?: string, };

export type RequestKind = "fetch" | "xhr" | "document" | "asset" | "beacon" | "download" | "websocket" | "eventsource";

export type RequestRow = { id: string, ts: number, kind: RequestKind, 
/**
 * Empty where the page saw only the request's end.
 */
method: string, url: string, 
/**
 * `None` while in flight; 0 when no response came, or the browser keeps its status from the page.
 */
status: number | null, statusText?: string, durationMs?: number, error?: string, 
/**
 * Where a fetch's response came from, if it was redirected.
 */
redirectedTo?: string, 
/**
 * A line for each, as `name: value`.
 */
requestHeaders?: string, responseHeaders?: string, requestBody?: BodyExcerpt, responseBody?: BodyExcerpt, };

export type BodyExcerpt = { text: string, 
/**
 * The body goes on after `text`.
 */
cut: boolean, };

export type FrameRow = { ts: number, 
/**
 * The id of the socket's or the response's request.
 */
request: string, 
/**
 * Counts that request's frames from 1, those that were left out included.
 */
number: number, 
/**
 * The type of the socket's event, or `send`, `unsent` or `chunk`.
 */
event: string, text?: string, 
/**
 * The code with which a WebSocket closed.
 */
code?: number, };

export type StepRow = { id: string, 
/**
 * When the input began, before the app reacted.
 */
ts: number, 
/**
 * From then to its last key, or to the end of its drag.
 */
durationMs?: number, by: "human" | "agent", step: Step, 
/**
 * The target for a reader, such as `button "Delete" in "Milk"`. Empty for a step without one.
 */
element: string, 
/**
 * Why `page_act` cannot be trusted to repeat the step.
 */
notReplayable?: string, 
/**
 * The step's value is masked. This names it as a variable, such as `PASSWORD`.
 */
secret?: string, 
/**
 * Whether the DOM changed soon after the step. `None` where the page has not watched, or not for long enough.
 */
changedPage?: boolean, notices: Array<Notice>, };

export type Notice = { kind: "status" | "text" | "dialog" | "invalid" | "disabled", text: string, 
/**
 * Counts from the step's start.
 */
afterMs: number, };

export type Claim = { pageId: string, secret: string, };

export type FromPage = { "type": "hello", claim: Claim | null, epoch: number, lastCall: number, running: Array<number>, facts: PageFacts, } | { "type": "facts", facts: PageFacts, } | { "type": "timeline", entries: Array<PageEntry>, dropped: Partial<Dropped>, now: number | null, } | { "type": "started", id: number, } | { "type": "progress", id: number, text: string, } | { "type": "done", id: number, value: JsonValue, } | { "type": "failed", id: number, error: string, } | { "type": "picked", questionId: string, element: Picked, } | { "type": "alarm", id: number, ms: number, } | { "type": "plainEntry", text: string, } | { "type": "frozen" } | { "type": "heading", url: string, };

export type ToPage = { "type": "unadmitted" } | { "type": "welcome", claim: Claim, awaited: Array<number>, aiUrl: string | null, now: number, } | { "type": "call", id: number, now: number, 
/**
 * The bridge waits this long for the result. The page then stops the call, even if no `Cancel` gets through.
 */
limitMs: number, } & ({ "op": "flush", "args": FlushRequest } | { "op": "snapshot", "args": SnapshotRequest } | { "op": "inspect", "args": InspectRequest } | { "op": "compareEdits", "args": CompareEditsRequest } | { "op": "dialogs", "args": DialogsRequest } | { "op": "mapStack", "args": MapStackRequest } | { "op": "relocate", "args": RelocateRequest } | { "op": "inFrame", "args": InFrameRequest } | { "op": "redraw", "args": ShotOptions } | { "op": "exec", "args": ExecRequest } | { "op": "act", "args": ActRequest } | { "op": "fillForm", "args": FillFormRequest } | { "op": "pick", "args": PickRequest }) | { "type": "cancel", id: number, } | { "type": "wake", id: number, } | { "type": "cards", count: number, show: boolean, pick: [string, string] | null, };

export type Modifiers = { alt: boolean, control: boolean, meta: boolean, shift: boolean, };

export type MouseButton = "left" | "right" | "middle";

export type MouseAction = "move" | "down" | "up";

export type RealInput = { "type": "mouse", action: MouseAction, x: number, y: number, 
/**
 * In a move, the button that is held.
 */
button: MouseButton | null, clicks: number, modifiers: Modifiers, } | { "type": "touch", action: MouseAction, x: number, y: number, modifiers: Modifiers, } | { "type": "wheel", x: number, y: number, deltaX: number, deltaY: number, modifiers: Modifiers, } | { "type": "key", isDown: boolean, key: string, code: string, keyCode: number, location: number, 
/**
 * What the key types, if anything.
 */
text: string, 
/**
 * The editing command that macOS would have made of it.
 */
command: string | null, modifiers: Modifiers, } | { "type": "text", text: string, };

export type BrowserRequest = { "op": "compile", valueId: number, function: string, } | { "op": "foreignFrames", valueId: number, } | { "op": "inFrame", frame: number, request: InFrameRequest, } | { "op": "closedRoots", valueId: number, } | { "op": "input", events: Array<RealInput>, } | { "op": "resize", viewport: string, } | { "op": "zoomOut" } | { "op": "capturePiece", shown: PictureArea, 
/**
 * Where it belongs, from the corner of the screenshot's subject.
 */
place: PictureArea, } | { "op": "readClipboard" } | { "op": "chooseFiles", ids: Array<string>, };

export type BegunStep = { 
/**
 * From 1.
 */
number: number, 
/**
 * It answers a page's question before leaving with "stay".
 */
dismisses: boolean, };

export type PictureArea = { x: number, y: number, width: number, height: number, };

export type FromDriven = "arrived" | "enclosed" | { "frame": FromPage } | { "handover": { json: string, } } | { "load": { id: number, part: string, } } | { "ask": { id: number, request: BrowserRequest, } } | "refusedAddress" | "downloading" | { "copied": { content: { [key in string]: string }, } } | { "step": BegunStep } | { "error": { text: string, } };

export type ToDriven = { "type": "greeting", handover: string | null, visible: boolean, 
/**
 * The number of a frame of another origin, with which its refs begin.
 */
frame: number | null, 
/**
 * The human may use that frame, so it takes input outside its own steps too.
 */
takesAnyInput: boolean, } | { "type": "frame", json: string, } | { "type": "stayed" } | { "type": "value", id: number, } | { "type": "answer", id: number, value: JsonValue, } | { "type": "failure", id: number, error: string, };

export type Action = "click" | "dblclick" | "hover" | "fill" | "type" | "press" | "select" | "check" | "uncheck" | "drag" | "scroll" | "upload" | "navigate" | "resize" | "wait" | "expect";

export type Target = { ref?: string, selector?: string, text?: string, role?: string, name?: string, row?: string, nth?: number, exact?: boolean, at?: string, };

export type Step = { do: Action, value?: JsonValue, to?: Target, button?: "left" | "right" | "middle", modifiers?: string, gone?: boolean, timeout?: number, 
/**
 * How to answer a confirm or prompt that the step raises: "accept" (default), "dismiss", or the text to enter
 */
dialog?: string, ref?: string, selector?: string, text?: string, role?: string, name?: string, row?: string, nth?: number, exact?: boolean, at?: string, contains?: string, state?: ExpectedState, count?: number, url?: string, request?: string, errors?: number, };

export type PageRequest = { "op": "flush", "args": FlushRequest } | { "op": "snapshot", "args": SnapshotRequest } | { "op": "inspect", "args": InspectRequest } | { "op": "compareEdits", "args": CompareEditsRequest } | { "op": "dialogs", "args": DialogsRequest } | { "op": "mapStack", "args": MapStackRequest } | { "op": "relocate", "args": RelocateRequest } | { "op": "inFrame", "args": InFrameRequest } | { "op": "redraw", "args": ShotOptions } | { "op": "exec", "args": ExecRequest } | { "op": "act", "args": ActRequest } | { "op": "fillForm", "args": FillFormRequest } | { "op": "pick", "args": PickRequest };

export type PageResponse = { "op": "flush", "value": Array<Fingerprint> | null } | { "op": "snapshot", "value": PageText } | { "op": "inspect", "value": Inspection } | { "op": "compareEdits", "value": Array<EditState> } | { "op": "dialogs", "value": OpenDialogs } | { "op": "mapStack", "value": string } | { "op": "relocate", "value": SourceLines } | { "op": "inFrame", "value": JsonValue } | { "op": "redraw", "value": Shot } | { "op": "exec", "value": JsonValue } | { "op": "act", "value": ActResult } | { "op": "fillForm", "value": FormResult } | { "op": "pick", "value": Pointed | null };

export type FlushRequest = null;

export type InFrameRequest = { 
/**
 * Set during a call of steps, whose effects the frame watches from its first request to `End`.
 */
watch: FrameWatch | null, task: FrameTask, };

export type FrameWatch = { id: string, 
/**
 * The call sends no input.
 */
isPassive: boolean, 
/**
 * The steps are a check's.
 */
isReplay: boolean, 
/**
 * Set if the call has an expectation. The load of a document that began since then counts, in Unix ms.
 */
countsSince: number | null, 
/**
 * The frame has answered in this call before, so a document that lacks the watch is a new one.
 */
hasBegun: boolean, };

export type FrameTask = { "do": "outline", scope: Target, } | { "do": "find", target: Target, onlyShown: boolean, } | { "do": "settle", isLast: boolean, } | { "do": "judge", step: Step, } | { "do": "pending", isAbsence: boolean, timeout: number, } | { "do": "step", step: Step, timeout: number, 
/**
 * From 1, in a call of several.
 */
number: number | null, } | { "do": "report", steps: number, begun: number, failed: boolean, 
/**
 * The steps after which something happened outside the frame.
 */
answered: Array<number>, } | { "do": "resume", refusal: FrameRefusal | null, } | { "do": "end" };

export type FrameRefusal = { message: string, 
/**
 * Waiting may cure it.
 */
mayPass: boolean, };

export type InFrameAnswer = { "value": JsonValue } | { "closed": { cause: string, kind: FrameClosure, } };

export type FrameClosure = "gone" | "ungranted" | "stuck" | "noLauncher";

export type DialogsRequest = Record<symbol, never>;

export type PickRequest = { 
/**
 * Without one, the human picks an element.
 */
mode?: PickerMode, };

export type PickerMode = "area" | { "showPins": Array<Pin> };

export type Pin = { number: number, picked: Picked, };

export type Pointed = PageArea | Picked;

export type SnapshotRequest = { ref?: string, selector?: string, query?: string, maxTokens?: number, cursor?: string, };

export type InspectRequest = { target: Target, 
/**
 * One part of the report, such as `Cart.props.items` or `css.width`.
 */
path?: string, maxTokens: number, 
/**
 * Whether the agent may read props, state and stores.
 */
withState: boolean, };

export type Inspection = { title: string, source?: Source | null, usedAt?: Source | null, details: Array<string>, };

export type ActRequest = { steps: Array<Step>, replay?: Replay, };

export type ActResult = { report: string, failure: StepFailure, seen: Array<string>, } | { seen: Array<string>, } | PageText;

export type StepFailure = { 
/**
 * Counts from 1.
 */
step: number, 
/**
 * The step is an expectation that was judged, and did not hold. Otherwise it could not run.
 */
unmet: boolean, message: string, 
/**
 * The element that is most like a target that has no match.
 */
nearest?: string, };

export type Replay = { 
/**
 * The document was loaded for this call, so the requests and errors of its load count.
 */
fromLoad: boolean, };

export type ExpectedState = "checked" | "unchecked" | "enabled" | "disabled" | "focused" | "expanded" | "collapsed" | "selected" | "pressed" | "invalid" | "readonly";

export type ExecRequest = { cmd: string, args: Record<string, unknown>, };

export type MapStackRequest = { stack: string, 
/**
 * When the stack was taken, as an ISO time. Code that came later does not map it.
 */
at?: string, };

export type CompareEditsRequest = { edits: Array<EditedFile>, };

export type EditedFile = { 
/**
 * From the project's root.
 */
file: string, 
/**
 * An age, since the page may have another clock.
 */
ageMs: number, };

export type EditState = "current" | "older" | "unknown";

export type RelocateRequest = { picked: Picked, };

export type FillFormRequest = { 
/**
 * A dialog's text or index.
 */
dialog?: JsonValue, fields: Array<FormEntry>, button?: string, };

export type FormEntry = { selector?: string, label?: string, value: JsonValue, };

export type PageText = string;

export type SourceLines = { usedAt?: Source | null, framework?: string, component?: string, file?: string, line?: number, lineKind?: LineKind, 
/**
 * The tags that may have made the element, likeliest first, where no single one stands out.
 */
candidates?: Array<FileLine>, 
/**
 * Asks the bridge to check the line, or to find one. It is not for agents.
 */
markup?: Markup, };

export type OpenDialogs = { dialogs: Array<OpenDialog>, };

export type OpenDialog = { title: string, fields: Array<DialogField>, buttons: Array<string>, 
/**
 * How many fields and buttons are left out.
 */
more?: number, };

export type DialogField = { label: string, selector: string, ref: string, type: string, 
/**
 * The field's text, or its `checked`, which a custom element may set to anything.
 */
value: unknown, };

export type FormResult = { 
/**
 * Why a field was missed or the button was not clicked.
 */
error?: string, foundDialog: boolean, title: string, filled: number, missed: number, clicked: boolean, 
/**
 * The fields for which the browser refused to send the form.
 */
invalid?: Array<string>, 
/**
 * A sentence for each `alert`, `confirm` or `prompt` that was accepted.
 */
dialogs?: Array<string>, 
/**
 * What else the click did that the page does not show: a download, a new tab, an error.
 */
notes?: Array<string>, };

export type Capability = "connect" | "control" | "screenshot" | "storage";

export type Card = { "kind": "confirm" } | { "kind": "choose", choices: Array<string>, multiple: boolean, } | { "kind": "input", defaultValue: string, } | { "kind": "presence" } | { "kind": "pick" } | { "kind": "notice", title: string, } | { "kind": "grant", capability: Capability, } | { "kind": "gesture", cmd: string, args: JsonValue, } | { "kind": "screenshot", options: ShotOptions, } | { "kind": "permission", call: AskedCall, };

export type AskedCall = { action: AskedAction, 
/**
 * The agent's own name for the call.
 */
title: string, command: string | null, paths: Array<AskedPath>, 
/**
 * The call's other arguments, and what the agent says about it.
 */
details: string, 
/**
 * The agent takes a yes for later calls too, and offers no other.
 */
isLasting: boolean, };

export type AskedAction = "run" | "read" | "edit" | "delete" | "move" | "fetch" | "other";

export type AskedPath = { path: string, 
/**
 * Where links or `..` take it.
 */
leadsTo: string | null, caution: PathCaution | null, };

export type PathCaution = "outsideProject" | "settings" | "notRecorded";

export type CardAnswer = { "kind": "confirm", "value": { approved?: boolean | null, 
/**
 * The human's own words, in place of a verdict.
 */
custom?: string, comment?: string, } } | { "kind": "choose", "value": { index?: number, indexes?: Array<number>, custom?: string, comment?: string, } } | { "kind": "input", "value": { text: string, } } | { "kind": "presence", "value": { present: boolean, } } | { "kind": "pick", "value": Record<symbol, never> } | { "kind": "notice", "value": Record<symbol, never> } | { "kind": "grant", "value": { approved: boolean, always?: boolean, } } | { "kind": "gesture", "value": Record<symbol, never> } | { "kind": "permission", "value": { approved: boolean, } } | { "kind": "screenshot", "value": { comment?: string, always?: boolean, dataUrl: string, width: number, height: number, 
/**
 * `capture` for real pixels, `redraw` for a picture made from the DOM.
 */
mode: string, } };

export type Clock = { "state": "unlimited" } | { "state": "running", endsAt: number, } | { "state": "paused", leftMs: number, };

export type Question = { id: string, card: Card, prompt: string, rejectable: boolean, agentKey: string | null, pageId: string | null, origin: string | null, askedAt: number, timeoutMs: number | null, clock: Clock, 
/**
 * The tool call that a grant lets through.
 */
heldCall: HeldCall | null, 
/**
 * Whether a call waits for the answer just now.
 */
awaited: boolean, };

export type HeldCall = { tool: string, args: JsonValue, 
/**
 * The arguments were not stored, so the call cannot run.
 */
withheld: boolean, };

export type Reply = { "status": "answered", value: JsonValue, } | { "status": "rejected", reason: string, } | { "status": "timeout" } | { "status": "cancelled" };

export type ShotOptions = { maxWidth: number, format: string, quality: number, };

export type Shot = { dataUrl: string, width: number, height: number, 
/**
 * `capture` for real pixels, `redraw` for a picture made from the DOM.
 */
mode: string, };

export type ToolKind = "read" | "edit" | "delete" | "move" | "search" | "execute" | "think" | "fetch" | "switch_mode" | "other";

export type ToolStatus = "pending" | "in_progress" | "completed" | "failed";

export type FileEdit = { path: string, 
/**
 * None for a new file.
 */
oldText: string | null, newText: string, };

export type PlanStatus = "pending" | "in_progress" | "completed";

export type PlanStep = { content: string, status: PlanStatus, };

export type ContextUsage = { used: number, size: number, cost: Cost | null, };

export type Cost = { amount: number, currency: string, };

export type SlashCommand = { 
/**
 * Without the slash.
 */
name: string, description: string, 
/**
 * What to type after the name.
 */
hint: string | null, };

export type SettingCategory = "mode" | "model" | "other";

export type AgentSetting = { id: string, name: string, category: SettingCategory, value: string, choices: Array<SettingChoice>, };

export type SettingChoice = { value: string, name: string, description: string | null, };

export type AgentAvailability = { "state": "installed" } | { "state": "adapter_missing", installCommand: string, } | { "state": "absent", installCommand: string, };

export type AgentFailureKind = "not_installed" | "adapter_missing" | "install_failed" | "node_too_old" | "sign_in_needed" | "not_acp" | "unresponsive" | "crashed" | "agent_error";

export type AgentFailure = { kind: AgentFailureKind, 
/**
 * The cause and the next step.
 */
message: string, 
/**
 * The agent's own words, or the last that it printed.
 */
output: string, 
/**
 * What to run in a terminal as the next step.
 */
command: string | null, };

export type ConversationState = { "kind": "idle" } | { "kind": "installing" } | { "kind": "starting" } | { "kind": "ready" } | { "kind": "waiting_for_tree" } | { "kind": "working" } | { "kind": "stopping" } | { "kind": "failed", failure: AgentFailure, };

export type PageToolsState = "unknown" | "connected" | "missing";

export type ChosenAgent = { 
/**
 * As `aiti agent use` takes it.
 */
name: string, title: string, };

export type ConversationView = { project: Project, conversationId: string, 
/**
 * The inbox whose `pending` messages are the queue.
 */
agentKey: string, agent: ChosenAgent | null, state: ConversationState, pid: number | null, tools: PageToolsState, 
/**
 * Empty until the agent has run.
 */
settings: Array<AgentSetting>, commands: Array<SlashCommand>, };

export type TurnOutcome = { "kind": "running" } | { "kind": "done" } | { "kind": "stopped" } | { "kind": "cut_off" } | { "kind": "refused" } | { "kind": "limit_reached" } | { "kind": "failed", failure: AgentFailure, };

export type Turn = { id: string, project: Project, conversationId: string, messageId: string, agentTitle: string, startedAt: number, 
/**
 * When the agent last sent anything.
 */
updatedAt: number, endedAt: number | null, outcome: TurnOutcome, 
/**
 * The agent could not take up its earlier session, and so knows nothing of the turns before this one.
 */
afresh: boolean, 
/**
 * The agent ran without aiti's tools.
 */
toolsMissing: boolean, 
/**
 * How many of the message's images were left out, since the agent takes none.
 */
imagesLeftOut: number, 
/**
 * The agent sent more than a turn may hold.
 */
truncated: boolean, 
/**
 * It changed files, so it has a diff and can be undone.
 */
hasChanges: boolean, usage: ContextUsage | null, };

export type TurnEdit = { path: string, 
/**
 * Unified hunks, without a heading.
 */
patch: string, };

export type TurnCall = { title: string, toolKind: ToolKind, status: ToolStatus, 
/**
 * Which of aiti's tools it is. Such a call is stored without input and output, which its `agent_tool` row has.
 */
pageTool: string | null, 
/**
 * The shell command, else the arguments as JSON.
 */
input: string, output: string, 
/**
 * From the project's root, if they lie in it.
 */
locations: Array<string>, edits: Array<TurnEdit>, };

export type TurnContent = { "kind": "text", text: string, } | { "kind": "thought", text: string, } | { "kind": "plan", steps: Array<PlanStep>, } | { "kind": "call" } & TurnCall;

export type TurnItem = { 
/**
 * Its place in the turn.
 */
id: number, content: TurnContent, };

export type TurnAppend = { id: number, text: string, };

export type TurnUpdate = { turn: Turn, 
/**
 * The first update of a turn on a socket: `items` are all that it has.
 */
whole: boolean, 
/**
 * Each is new, or replaces the item with its id.
 */
items: Array<TurnItem>, appends: Array<TurnAppend>, };

export type StoredTurn = { turn: Turn, items: Array<TurnItem>, };

export type TurnList = { turns: Array<StoredTurn>, };

export type ConversationViews = { conversations: Array<ConversationView>, };

export type ConversationSummary = { id: string, 
/**
 * The start of its first message.
 */
title: string, agentTitle: string | null, startedAt: string, lastAt: string, 
/**
 * The human's.
 */
messages: number, current: boolean, };

export type ConversationList = { conversations: Array<ConversationSummary>, };

export type OfferedAgent = { name: string, title: string, availability: AgentAvailability, };

export type AgentOffer = { agents: Array<OfferedAgent>, };

export type AgentChosen = { agentKey: string, };

export type SentAgain = { message: Message, };

export type AgentKind = "interactive" | "conversation" | "task" | "probe";

export type AgentView = { agentKey: string, agentId: string, sessionId: string, name: string, registered: boolean, cwd: string | null, device: string | null, boundPageId: string | null, subEvents: Array<string>, 
/**
 * It holds a connection.
 */
online: boolean, agentStream: boolean, 
/**
 * It holds a connection, or never does and called lately.
 */
present: boolean, 
/**
 * A message would reach it without anyone prompting it.
 */
listening: boolean, kind: AgentKind, offlineAt: number | null, inboxPending: number, lastSeen: number, };

export type PageView = { pageId: string, url: string, title: string, origin: string, project: Project | null, frameworks: Array<string>, active: boolean, hidden: boolean, controllable: boolean, lastSeen: number, self: boolean, device: JsonValue, deviceLabel: string, };

export type BrowserTab = { pageId: string, url: string, title: string, viewport: string, 
/**
 * The name of the agent that opened it.
 */
agent: string, project: Project | null, };

export type TabPicture = { 
/**
 * Equal pictures have the same.
 */
id: string, dataUrl: string, };

export type ReadTabRequest = { 
/**
 * Lets a proxy or plugin tell the bridge the cookies that the tab sends it.
 */
ticket: string | null, };

export type TabState = { url: string, 
/**
 * `document.cookie`.
 */
cookies: string, 
/**
 * A `Set-Cookie` line without its value, for each of those whose attributes the browser tells.
 */
cookieAttributes: Array<string>, 
/**
 * JSON that the bridge passes on unread, since stored text need not be valid Unicode.
 */
storage: string, };

export type CookieFolders = { 
/**
 * Where the server has set cookies, each without a last slash.
 */
folders: Array<string>, };

export type Restored = { localStorage: number, sessionStorage: number, indexedDB: number, 
/**
 * Each names something that was left out, and why.
 */
notCopied: Array<string>, };

export type Route = { "kind": "agents", keys: Array<string>, } | { "kind": "waits", project: Project | null, } | { "kind": "asks" };

export type Routes = { byPage: { [key in string]: Route }, 
/**
 * For a page that is not connected.
 */
byOrigin: { [key in string]: Route }, otherwise: Route, };

export type Site = { origin: string, grants: Array<Capability>, project: Project | null, aiUrl: string | null, };

export type SignIn = { id: string, label: string, at: string, };

export type SharedValue = { key: string, 
/**
 * Of two values under one key, the one with the higher version counts.
 */
version: number, 
/**
 * The bridge passes it on unread.
 */
json: string, };

export type FromCockpit = { "type": "presence", shown: boolean, camera: string | null, } | { "type": "used", pageId: string, } | { "type": "captured", id: string, shot: Shot | null, } | { "type": "share", value: SharedValue, };

export type ToCockpit = { "type": "roster", agents: Array<AgentView>, pages: Array<PageView>, tabs: Array<BrowserTab>, sites: Array<Site>, errors: Array<PageError>, routes: Routes, } | { "type": "questions", questions: Array<Question>, now: number, } | { "type": "message", message: Message, } | { "type": "status", ids: Array<string>, status: Status, } | { "type": "historyDeleted" } | { "type": "draft", agentKey: string, group: string, text: string, } | { "type": "conversations", conversations: Array<ConversationView>, } | { "type": "turn", update: TurnUpdate, } | { "type": "consumed", agentKey: string, tags: Array<string>, } | { "type": "capture", id: string, options: ShotOptions, } | { "type": "shared", values: Array<SharedValue>, };

export type HistoryPage = { messages: Array<Message>, more: boolean, };

export type MessageCopies = { messages: Array<Message>, };

export type OneMessage = { message: Message, };

export type ConnectInfo = { command: string, 
/**
 * What `aiti mcp` needs to find this bridge.
 */
env: { [key in string]: string }, mcpUrl: string, agentUrl: string, listenPrompt: string, 
/**
 * The loopback origins at which this bridge listens.
 */
twins: Array<string>, };

export type SignInList = { signIns: Array<SignIn>, 
/**
 * The id of the caller's own.
 */
current: string | null, };

export type SignInCode = { link: string, code: string, };

export type SignedIn = { token: string, };

export type PairingStarted = { 
/**
 * For the human to confirm elsewhere.
 */
code: string, 
/**
 * For the cockpit to wait with.
 */
ticket: string, };

export type PairingState = { 
/**
 * A sign-in code, once the pairing is confirmed.
 */
code: string | null, };

export type CommandArguments = {
  "Runtime.evaluate": "expression" | "awaitPromise" | "contextId" | "maxChars",
  "Runtime.fetch": "url" | "init" | "maxChars",
  "Runtime.getProperties": "selector" | "xpath" | "ref" | "maxChars",
  "Runtime.setEvalEnabled": "enabled",
  "Page.getMeta": never,
  "Page.getFrameTree": never,
  "Page.reload": never,
  "Page.navigate": "url",
  "Page.scrollTo": "top" | "left" | "behavior",
  "Page.scrollIntoView": "selector" | "xpath" | "ref" | "smooth",
  "DOM.querySelector": "selector" | "xpath" | "ref",
  "DOM.querySelectorAll": "selector" | "limit",
  "DOM.getDocument": "depth",
  "DOM.getBoxModel": "selector" | "xpath" | "ref",
  "DOM.getOuterHTML": "selector" | "xpath" | "ref" | "maxChars",
  "DOM.getInnerText": "selector" | "xpath" | "ref" | "maxChars",
  "DOM.setAttribute": "selector" | "xpath" | "ref" | "name" | "value",
  "DOM.removeAttribute": "selector" | "xpath" | "ref" | "name" | "value",
  "DOM.removeNode": "selector" | "xpath" | "ref",
  "DOM.highlight": "selector" | "xpath" | "ref",
  "DOM.clearSelection": never,
  "CSS.getComputedStyle": "selector" | "xpath" | "ref" | "properties",
  "CSS.getMatchedRules": "selector" | "xpath" | "ref" | "limit",
  "CSS.setStyle": "selector" | "xpath" | "ref" | "styles",
  "CSS.listStyleSheets": never,
  "CSS.getStyleSheetText": "index" | "maxChars",
  "Input.click": "selector" | "xpath" | "ref",
  "Input.hover": "selector" | "xpath" | "ref",
  "Input.focus": "selector" | "xpath" | "ref",
  "Input.blur": "selector" | "xpath" | "ref",
  "Input.setValue": "selector" | "xpath" | "ref" | "value",
  "Input.type": "selector" | "xpath" | "ref" | "text",
  "Input.insertText": "selector" | "xpath" | "ref" | "text",
  "Input.keyPress": "selector" | "xpath" | "ref" | "key" | "code",
  "Storage.localStorageGet": "key" | "maxChars",
  "Storage.sessionStorageGet": "key" | "maxChars",
  "Storage.localStorageSet": "key" | "value",
  "Storage.localStorageClear": never,
  "Storage.cookies": "maxChars",
  "Performance.getEntries": "count",
  "Browser.copy": "text",
  "Browser.openWindow": "url",
  "Browser.paste": "maxChars",
  "Browser.download": "text" | "dataUrl" | "name",
  "Browser.share": "title" | "text" | "url",
  "Browser.pickFile": "accept" | "multiple",
  "Browser.fullscreen": never,
  "Browser.play": "selector" | "xpath" | "ref",
};

export type StartTask = { pageId: string, text: string, attachments: Array<Attachment>, runtime: string | null, context?: ContextChoice, };

export type TaskStarted = { id: string, };

export type InstalledRuntimes = { runtimes: Array<string>, };

export type TaskList = { tasks: Array<TaskRow>, };

export type TaskRow = { id: string, title: string, status: TaskStatus, 
/**
 * Any text, since other tools write the queue too.
 */
reason: string | null, undone: Undone | null, runtime: string | null, createdAt: string | null, };

export type TaskDetails = { offer: UndoOffer | null, result: TaskResult | null, log: string, diff: string, };

export type TaskStatus = "pending" | "running" | "gated" | "completed" | "failed" | "escalated";

export type FailureReason = "cancelled" | "timeout" | "interrupted" | "dependency";

export type Dispatch = "yolo" | "acp" | "exec" | "pi";

export type TaskResult = { task_id: string, status: TaskStatus, reason: FailureReason | null, completed_at: string, failed_at: string | null, attempt: number, max_attempts: number, runtime?: string | null, dispatch?: Dispatch | null, exit_code: number | null, error: string | null, summary: string, 
/**
 * The agent's last message, or the end of what a command printed.
 */
output: string, files_changed: Array<string>, gate_results: Array<GateResult>, worktree: string | null, branch: string | null, metadata: TaskMetadata, };

export type GateResult = { command: string, exit_code: number, type: string, };

export type TaskMetadata = { run_id: string | null, log_path: string | null, 
/**
 * The id of the record of its files, in `.git/aiti`.
 */
record?: string | null, 
/**
 * The record was finished after a crash, so it may hold the user's later edits too.
 */
recorded_late: boolean, 
/**
 * Files that changed while the task ran, though its agent's events show that it left them alone.
 */
changed_by_others?: Array<string>, 
/**
 * Folders in which a change would have gone unnoticed.
 */
unwatched?: Array<string>, undone_at: string | null, partly_undone?: boolean, 
/**
 * This and the next two are a record of format 1.
 */
trees: [string, string] | null, moved_in?: Array<string>, 
/**
 * What went wrong around the task, such as a worktree that had to be left in place.
 */
warnings: Array<string>, warning_codes?: Array<CodedWarning>, };

export type TaskWarning = { "code": "unrecorded", names: string, } | { "code": "removed_unwatched", names: string, } | { "code": "moved_in", names: string, } | { "code": "inner_repositories", names: string, } | { "code": "ignored_output", names: string, } | { "code": "head_moved", from: string, to: string, } | { "code": "not_recorded", cause: string, } | { "code": "record_unreadable", cause: string, } | { "code": "worktree_left", folder: string, cause: string, } | { "code": "cut_short" };

export type CodedWarning = { 
/**
 * The place of its sentence in `warnings`.
 */
index: number, } & ({ "code": "unrecorded", names: string, } | { "code": "removed_unwatched", names: string, } | { "code": "moved_in", names: string, } | { "code": "inner_repositories", names: string, } | { "code": "ignored_output", names: string, } | { "code": "head_moved", from: string, to: string, } | { "code": "not_recorded", cause: string, } | { "code": "record_unreadable", cause: string, } | { "code": "worktree_left", folder: string, cause: string, } | { "code": "cut_short" });

export type UndoOffer = { undo: Preview, redo: Preview, };

export type UndoDirection = "undo" | "redo";

export type Undone = "wholly" | "partly";

export type Preview = { files: Array<FilePreview>, 
/**
 * Some changes have left the tree with a stash or a change of branch, so no file is chosen by default.
 */
set_aside: boolean, };

export type FilePreview = { path: string, effect: FileEffect, state: FileState, doubt: Doubt | null, chosen: boolean, };

export type FileEffect = "remove" | "restore" | "change";

export type FileState = "ready" | "not_in_tree" | "edited" | "blocked" | "unrecorded";

export type Doubt = "someone_elses" | "unnamed" | "moved_in" | "database" | "after_crash";

export type TurnChanges = { 
/**
 * Why the turn has no diff and no undo.
 */
problem: string | null, offer: UndoOffer | null, undone: Undone | null, diff: string, isDiffCut: boolean, 
/**
 * How many files the agent changed, or may have.
 */
ownFiles: number, 
/**
 * How many the human or another program changed during the turn.
 */
otherFiles: number, 
/**
 * Removed folders whose contents were not recorded.
 */
lostFolders: Array<string>, hasHeadMoved: boolean, 
/**
 * The agent named no file, so the ticked ones may include the human's saves.
 */
isUnsorted: boolean, };
