export { TaskPanel } from "./panel.tsx";
export { RunAsTask } from "./run-as-task.tsx";
