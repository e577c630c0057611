/** The bridge's refusals. */
export const refusals = {
  "This sign-in link is used or expired. Run `aiti open` for a new one.":
    "此登录链接已使用或已过期。请运行 `aiti open` 获取新链接。",
  "No cockpit shows that code now. Type the code that it shows.": "当前没有驾驶舱显示此配对码。请输入它显示的配对码。",
  "The text is too long: the limit is 1 MiB. Shorten it, or save it in a file and send the path.":
    "内容过长，上限为 1 MiB。请缩短，或存为文件后发送路径。",
  "That page is gone. Open the app again.": "该页面已关闭。请重新打开应用。",
  "That page does not respond. Bring its tab to the front, then try again.":
    "该页面没有响应。请切换到它的标签页后重试。",
  "That message is not waiting: an agent has it, or it was cancelled. Send a new one.":
    "该消息已不在等待：智能体已收到，或它已被取消。请重新发送。",
  "This question is closed already.": "此问题已结束。",
  "That file is not inside the page's project. Run `aiti proxy` or the Vite plugin in the project's folder.":
    "该文件不在页面所属的项目内。请在项目目录中运行 `aiti proxy` 或 Vite 插件。",
  "No editor was found. Set AITI_OPEN_CMD, for example to `code`, and restart the bridge.":
    "未找到编辑器。请设置 AITI_OPEN_CMD（例如 `code`）并重启桥接服务。",
};
