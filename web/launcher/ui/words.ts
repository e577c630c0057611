const english = {
  window: "aiti window",
  move: "Move the aiti window: arrow keys move, Shift and arrow keys resize",
  cockpit: "Cockpit",
  agent: "Web agent",
  pick: "Pick for the web agent",
  dock: "Dock to the side",
  popOut: "Pop out",
  close: "Close the window",
  retry: "Try again",
  forgetBridge: "Use the default bridge",
  separateWindow: "Open in a separate window",
  dismiss: "Dismiss",
  connecting: "Connecting…",
  unadmitted: "This site is not admitted yet",
  unadmittedWhy: "Until you admit %s, it cannot show the cockpit. Open the cockpit and approve the request there.",
  unreachable: "Cannot reach the bridge",
  notRunning: "Nothing answers at %s. Start it with “aiti serve”; this window connects by itself.",
  notABridge: "%s is not an aiti bridge. Check the launcher’s data-bridge-url.",
  noSocket: "%s answers, but its WebSocket does not. A proxy in between must forward WebSocket upgrades.",
  policy: "This page’s Content-Security-Policy blocks %s. Add it to connect-src, or use the aiti browser extension.",
  mixed: "An HTTPS page cannot connect to %s. Serve the bridge over HTTPS, or on this machine’s loopback.",
  crossOrigin:
    "Either “aiti serve” is not running, or the browser keeps this site from reaching %s. Allow local network access in the site’s settings.",
  unframed: "The cockpit did not load here",
  unframedWhy: "If this page has a Content-Security-Policy, add %s to frame-src. A separate window works either way.",
  popupBlocked: "The browser blocked the pop-up. Allow pop-ups for this site and try again.",
  agentSilent: "The web agent at %s did not answer, so this is the cockpit.",
  underModal: "This dialog blocks aiti’s window. Press Alt+Shift+O to open it separately.",
  pickTitle: "Pick an element",
  pickKeys: "↑ parent · ↓ child · ← → siblings · Enter picks",
  pickTouch: "Tap it. You can still scroll.",
  areaTitle: "Drag over an area",
  areaKeys: "Arrows move · Shift+arrows resize · Enter takes it",
  areaTouch: "Drag with one finger.",
  cancel: "Cancel",
  foreignFrame: "cross-origin frame",
  copy: "Copy the agent's text",
  paste: "Give the agent the clipboard",
  download: "Download %s",
  open: "Open %s",
  share: "Share",
  pickFile: "Choose a file for the agent",
  fullscreen: "Enter full screen",
  play: "Play",
  refuse: "Refuse",
};

const chinese: typeof english = {
  window: "aiti 窗口",
  move: "移动 aiti 窗口：方向键移动，Shift 加方向键调整大小",
  cockpit: "驾驶舱",
  agent: "网页智能体",
  pick: "为网页智能体选取元素",
  dock: "停靠到侧边",
  popOut: "弹出窗口",
  close: "关闭窗口",
  retry: "重试",
  forgetBridge: "使用默认桥接服务",
  separateWindow: "在独立窗口中打开",
  dismiss: "知道了",
  connecting: "正在连接…",
  unadmitted: "此站点尚未获准接入",
  unadmittedWhy: "在你允许 %s 接入之前，它无法显示驾驶舱。请打开驾驶舱并在那里批准请求。",
  unreachable: "无法连接桥接服务",
  notRunning: "%s 没有响应。请运行“aiti serve”，此窗口会自动连接。",
  notABridge: "%s 不是 aiti 桥接服务。请检查启动脚本的 data-bridge-url。",
  noSocket: "%s 有响应，但 WebSocket 无法连接。中间的代理必须转发 WebSocket 升级请求。",
  policy: "此页面的内容安全策略阻止了 %s。请将它加入 connect-src，或使用 aiti 浏览器扩展。",
  mixed: "HTTPS 页面无法连接 %s。请通过 HTTPS 或本机回环地址提供桥接服务。",
  crossOrigin: "“aiti serve”未运行，或浏览器不允许此站点访问 %s。请在站点设置中允许访问本地网络。",
  unframed: "驾驶舱未能在此加载",
  unframedWhy: "如果此页面设有内容安全策略，请将 %s 加入 frame-src。独立窗口不受此限制。",
  popupBlocked: "浏览器拦截了弹出窗口。请允许此站点弹出窗口后重试。",
  agentSilent: "网页智能体 %s 没有响应，已返回驾驶舱。",
  underModal: "此对话框挡住了 aiti 窗口。按 Alt+Shift+O 可在独立窗口中打开。",
  pickTitle: "选取一个元素",
  pickKeys: "↑ 父级 · ↓ 子级 · ← → 同级 · Enter 选取",
  pickTouch: "轻点即可选取，仍可滚动页面。",
  areaTitle: "拖动以框选区域",
  areaKeys: "方向键移动 · Shift+方向键调整大小 · Enter 确定",
  areaTouch: "用一根手指拖动。",
  cancel: "取消",
  foreignFrame: "跨源框架",
  copy: "复制智能体的文字",
  paste: "把剪贴板交给智能体",
  download: "下载 %s",
  open: "打开 %s",
  share: "分享",
  pickFile: "为智能体选择文件",
  fullscreen: "进入全屏",
  play: "播放",
  refuse: "拒绝",
};

export type Word = keyof typeof english;

let speaker: HTMLElement | undefined;

/** The cockpit's choice of language is kept on aiti's element, where each bundle can read it. */
export function speakAs(ui: HTMLElement): void {
  speaker = ui;
}

export function language(): string {
  return speaker?.lang || (navigator.language.startsWith("zh") ? "zh" : "en");
}

export function say(word: Word, detail = ""): string {
  return (language() === "zh" ? chinese : english)[word].replace("%s", () => detail);
}
