/** The agent that Send starts: its offer, its turns and its failures. */
export const conversation = {
  "Agents to start": "可启动的智能体",
  "Looking for coding agents…": "正在查找编程智能体…",
  "No coding agent is installed. Install one in a terminal, and sign in to it there.":
    "尚未安装编程智能体。请在终端中安装一个，并在那里登录。",
  "No other agent is installed.": "没有安装其他智能体。",
  "Other agents to install": "其他可安装的智能体",
  "Look again": "重新查找",
  "Choose the agent for {folder}, once. It uses your own sign-in, and can edit the files there.":
    "为 {folder} 选择智能体，只需一次。它使用你自己的登录身份，并可修改其中的文件。",
  "In this browser, you choose the agent in a window that the page cannot cover.":
    "在此浏览器中，请到页面无法遮挡的独立窗口里选择智能体。",
  "Start {name}": "启动 {name}",
  "{name} needs its adapter": "{name} 需要适配器",
  "Install and start {name}": "安装并启动 {name}",
  "The project's agent": "项目的智能体",
  "Send starts {name} in {folder}.": "发送后将在 {folder} 中启动 {name}。",
  "An agent that you choose knows nothing of what another has said.": "新选的智能体不知道其他智能体说过什么。",
  "For any other ACP agent, run `aiti agent use --command CMD` in the project's folder.":
    "要使用其他 ACP 智能体，请在项目文件夹中运行 `aiti agent use --command CMD`。",
  "Change agent": "更换智能体",
  "starts on Send": "发送时启动",
  ready: "就绪",
  busy: "忙碌",

  // The welcome
  "Send starts your own coding agent, and it answers here.": "发送即可启动你自己的编程智能体，它会在这里回答。",
  "Installed: {names}": "已安装：{names}",
  "Let Send start your agent": "让“发送”启动你的智能体",
  "Run `aiti proxy URL` in your project's folder, and open the link that it prints.":
    "在项目文件夹中运行 `aiti proxy URL`，然后打开它给出的链接。",
  "Or connect an agent that you run yourself": "或连接你自己运行的智能体",

  // Failures
  "{name} is not installed. Install it, or choose another agent.": "未安装 {name}。请安装它，或改选其他智能体。",
  "{name} needs its adapter. Install that, or choose another agent.":
    "{name} 需要适配器。请安装适配器，或改选其他智能体。",
  "The adapter for {name} was not installed. Mend what the output names.":
    "{name} 的适配器安装失败。请解决输出中提到的问题。",
  "{name} needs a newer Node.js. Make one your login shell's default.":
    "{name} 需要更新的 Node.js。请把它设为登录 shell 的默认版本。",
  "{name} needs you to sign in. Do that in a terminal.": "{name} 需要你登录。请在终端中登录。",
  "{name} does not speak ACP. Update it, or check its command.": "{name} 不支持 ACP。请更新它，或检查它的命令。",
  "{name} does not answer. See whether it runs in a terminal.": "{name} 没有应答。请确认它能在终端中运行。",
  "{name} crashed. Mend what the output names.": "{name} 已崩溃。请解决输出中提到的问题。",
  "{name} reported an error. Mend what the output names.": "{name} 报告了错误。请解决输出中提到的问题。",
  "The agent's output": "智能体的输出",
  "Try again": "重试",
  "Choose another agent": "改选其他智能体",

  // A turn
  "Installing the adapter for {name}…": "正在安装 {name} 的适配器…",
  "Starting {name}…": "正在启动 {name}…",
  "Stopping {name}…": "正在停止 {name}…",
  "Waiting for a task that edits these files…": "正在等待修改这些文件的任务…",
  "{name} waits for your answer": "{name} 正在等你回答",
  "{name} is working…": "{name} 正在处理…",
  "{name} has been silent for": "{name} 没有动静，已持续",
  "Queued for {name}": "排队等待 {name}",
  Withdraw: "撤回",
  Thoughts: "思考过程",
  "Plan: {done} of {all} done": "计划：已完成 {done}/{all}",
  "Earlier steps: {count}": "更早的步骤：{count}",
  "Your answers: {count}": "你的回答：{count}",
  running: "进行中",
  done: "已完成",
  unfinished: "未完成",
  Read: "读取",
  Edit: "编辑",
  Delete: "删除",
  Move: "移动",
  Run: "运行",
  Fetch: "获取",
  Input: "输入",
  Output: "输出",
  "{used} of {size} tokens": "{used} / {size} token",
  "{used} tokens": "{used} token",
  "Stopped.": "已停止。",
  "Send again": "再次发送",
  "Cut off: the bridge ended during this turn. It was not run again.":
    "已中断：桥接服务在本轮进行中退出。本轮没有重新运行。",
  "{name} ended its turn without a word.": "{name} 没有任何回答就结束了本轮。",
  "{name} refused to go on.": "{name} 拒绝继续。",
  "{name} reached its limit for one turn. Tell it to continue.": "{name} 已达到单轮上限。请让它继续。",
  "{name} starts afresh: it knows nothing of the messages before this one.":
    "{name} 将从头开始：它不知道这条消息之前的内容。",
  "aiti's tools did not connect, so {name} has your message but cannot see the page. Run `aiti setup`, or choose another agent.":
    "aiti 的工具未能连接，{name} 收到了你的消息，但看不到页面。请运行 `aiti setup`，或改选其他智能体。",
  "{name} takes no images, and got only your text.": "{name} 不接受图片，只收到了文字。",
  "This turn is too long to keep whole. Some of it is left out.": "本轮内容过长，部分内容未保留。",
  Mode: "模式",
  Model: "模型",
  Commands: "命令",
  "Load modes and commands": "加载模式和命令",

  // Earlier conversations
  "New conversation": "新对话",
  "Earlier conversations": "以往的对话",
  "Search this project's conversations": "搜索此项目的对话",
  "Open its conversation": "打开所在对话",
  "1 message": "1 条消息",
  "{count} messages": "{count} 条消息",
  "The agent is at work. Stop it first, or wait until it is done.": "智能体正在工作。请先停止它，或等它完成。",
};
