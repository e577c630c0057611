export { CopyLeavesImages, SentImages } from "./sent-images.tsx";
