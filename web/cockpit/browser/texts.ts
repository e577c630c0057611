import { translator } from "../i18n.ts";

export const t = translator({
  "aiti's browser": "aiti 的浏览器",
  "aiti's browser: 1 tab": "aiti 的浏览器：1 个标签页",
  "aiti's browser: {count} tabs": "aiti 的浏览器：{count} 个标签页",
  "No tab is open. An agent opens one with `page_open`, and you can watch it here.":
    "没有打开的标签页。智能体用 `page_open` 打开后，你可以在这里观看。",
  "Close the tab {title}": "关闭标签页 {title}",
  "Live picture of {title}": "{title} 的实时画面",
  "Waiting for the picture…": "正在等待画面…",
  "The picture is not live. {cause}": "画面已停止更新。{cause}",
  "Live. You can only watch here.": "实时画面，仅供观看。",
  "Back to the conversation": "返回对话",
});
