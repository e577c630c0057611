import { translator } from "../i18n.ts";

export const CHANGES = {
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
  "The agent did not say which files it changed. Untick any that you saved yourself.":
    "智能体没有说明它改了哪些文件。请取消勾选你自己保存的文件。",
  Changes: "改动",
  "Files changed: {count}": "改动的文件：{count}",
  "Changed during the turn, but not by the agent.": "在这一轮期间改动，但不是智能体改的。",
  "Changed after the work was cut off.": "在工作被中断之后改动。",
  "Changed meanwhile, not by the agent: {count}": "期间改动但不是智能体改的文件：{count}",
  undone: "已撤销",
  "partly undone": "已部分撤销",
  "The diff is too long to show in full. Undo covers all of it.": "差异过长，无法全部显示。撤销涵盖全部改动。",
  "This turn has no diff and no undo: {cause}": "这一轮没有差异，也无法撤销：{cause}",
  "These folders are gone, and Undo cannot restore them: {names}": "这些文件夹已被删除，无法通过撤销恢复：{names}",
  "HEAD moved during the turn. Undo restores files, not commits.":
    "这一轮期间 HEAD 移动过。撤销只恢复文件，不恢复提交。",
  "An agent or a task is working in this project. Try again when it has ended.":
    "有智能体或任务正在这个项目中工作。请等它结束后再试。",
  "The files have changed since, so nothing was touched. Check the list, then try again.":
    "文件此后有变动，因此没有做任何改动。请检查列表后再试。",
};

export const t = translator(CHANGES);
