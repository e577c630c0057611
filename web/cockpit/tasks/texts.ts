import { CHANGES } from "../changes/texts.ts";
import { translator } from "../i18n.ts";

export const t = translator({
  ...CHANGES,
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
  "Not watched: {folders}": "未监视：{folders}",
  "No watched file changed.": "监视范围内没有文件改动。",
  "What it changed is unknown.": "无法得知它改动了什么。",
  "Hide this task": "隐藏此任务",
  Output: "输出",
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
});
