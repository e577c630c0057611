import { translator } from "../i18n.ts";

export const t = translator({
  "Run as task": "作为任务运行",
  "A coding agent edits the files in {project} without asking. In a git repository you can undo it.":
    "编码智能体会直接修改 {project} 中的文件，不再询问。在 git 仓库中可以撤销。",
  Runtime: "运行时",
  "Looking for coding agents…": "正在查找编码智能体…",
  "No coding agent was found. Install `codex`, `claude`, `pi` or `opencode`.":
    "未找到编码智能体。请安装 `codex`、`claude`、`pi` 或 `opencode`。",
  "Start task": "开始任务",
  Tasks: "任务",
  "Cancel task": "取消任务",
  Undo: "撤销",
  Redo: "重做",
  "Files to undo": "要撤销的文件",
  "Files to redo": "要重做的文件",
  remove: "删除",
  restore: "恢复",
  change: "修改",
  "This change is not in the working tree.": "工作区中没有这项改动。",
  "Edited since.": "此后被编辑过。",
  "Something else stands in its place.": "它的位置已被占用。",
  "Too large to record, or unreadable.": "文件过大或无法读取，没有记录。",
  "Changed while the task ran, but not by its agent.": "在任务运行期间改动，但不是智能体改的。",
  "Not named by the agent: yours, or written by one of its commands.":
    "智能体没有提到它：可能是你改的，也可能是它运行的命令写的。",
  "Moved here, and perhaps the only copy.": "从别处移来，可能是唯一的副本。",
  "A database that the app may be using.": "应用可能正在使用这个数据库。",
  "Some of its changes are stashed or on another branch. Bring them back first.":
    "部分改动已被储藏（stash）或在另一个分支上。请先把它们取回。",
  "The task was interrupted, so these may include edits of yours. Untick those.":
    "任务被中断，其中可能有你自己的编辑。请取消勾选这些文件。",
  "Replace the later edits too. They are kept, and you can take this back.":
    "同时覆盖后来的编辑。它们会被保留，此操作可以还原。",
  "Not watched: {folders}": "未监视：{folders}",
  "No watched file changed.": "监视范围内没有文件改动。",
  "What it changed is unknown.": "无法得知它改动了什么。",
  "Hide this task": "隐藏此任务",
  Output: "输出",
  Changes: "改动",
  "Files changed: {count}": "改动的文件：{count}",
  "No files changed.": "没有改动文件。",
  "The project is not a git repository, so there is no diff and no undo.":
    "该项目不是 git 仓库，因此没有差异，也无法撤销。",
  "The work is on the branch {branch}.": "改动保存在分支 {branch} 上。",
  pending: "排队中",
  running: "运行中",
  gated: "检查中",
  completed: "已完成",
  failed: "失败",
  escalated: "已上报",
  cancelled: "已取消",
  timeout: "已超时",
  interrupted: "已中断",
  undone: "已撤销",
  "partly undone": "已部分撤销",
});
