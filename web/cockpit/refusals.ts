/** The bridge speaks English. These are the refusals that a human commonly meets, by how they begin. */
const CHINESE: [RegExp, string][] = [
  [/^This sign-in link is used/, "此登录链接已使用或已过期。请运行 `aiti open` 获取新链接。"],
  [/^No cockpit shows that code/, "当前没有驾驶舱显示此配对码。请输入它显示的配对码。"],
  [/^The text has \d+ bytes|^A request may have at most/, "内容过长，消息上限为 1 MiB。请缩短，或存为文件后发送路径。"],
  [/^(That page|Page \S+) (is gone|was closed)/, "该页面已关闭。请重新打开应用。"],
  [/^The browser has frozen page|^Page \S+ does not respond/, "该页面没有响应。请切换到它的标签页后重试。"],
  [/^This question is closed/, "此问题已结束。"],
  [/^That file is not inside/, "该文件不在页面所属的项目内。请在项目目录中运行 `aiti proxy` 或 Vite 插件。"],
  [/^No editor was found/, "未找到编辑器。请设置 AITI_OPEN_CMD（例如 `code`）并重启桥接服务。"],
];

export const refusalInChinese = (message: string) => CHINESE.find(([start]) => start.test(message))?.[1] ?? message;
