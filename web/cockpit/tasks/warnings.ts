// A result has its warnings in English, and a code for each that can be said in Chinese.

import type { TaskMetadata, TaskWarning } from "../../protocol/index.ts";
import { language, translator } from "../i18n.ts";

const CHINESE = {
  unrecorded: "这些文件过大或无法读取，没有记录，因此无法通过撤销恢复：{names}。",
  removed_unwatched: "这些文件夹已被删除且没有记录，因此无法通过撤销恢复：{names}。",
  moved_in: "撤销会保留从被忽略的位置或项目之外移来的文件：{names}。",
  inner_repositories: "差异和撤销不包含内层仓库的内容：{names}。",
  ignored_output: "这些被忽略的文件不在任何分支上，会随工作树一起删除：{names}。",
  head_moved: "任务运行期间 HEAD 从 {from} 移到了 {to}。撤销只恢复文件，不移动 HEAD。",
  not_recorded: "无法记录任务的改动：{cause}",
  record_unreadable: "无法读取此任务的文件记录，因此没有差异，也无法撤销：{cause}",
  worktree_left: "工作树 {folder} 被保留在原处：{cause}",
  cut_short: "一次撤销或重做被中断。没有丢失任何内容：再执行一次即可完成，或执行相反的操作回到原状。",
} satisfies Record<TaskWarning["code"], string>;

const inChinese = translator(CHINESE);

export function warningsOf(metadata: TaskMetadata): string[] {
  const codes = language.value === "zh" ? (metadata.warning_codes ?? []) : [];
  return metadata.warnings.map((english, index) => {
    const coded = codes.find((warning) => warning.index === index);
    return coded ? inChinese(coded.code, coded) : english;
  });
}
