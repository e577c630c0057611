import { translator } from "../i18n.ts";

export const t = translator({
  "Attach an image": "添加图片",
  "Drop to attach": "松开即可添加",
  Images: "图片",
  "Preparing an image…": "正在处理图片…",
  "Image {tag}": "图片 {tag}",
  "Open {tag}": "打开 {tag}",
  "Mark {tag} with a pen": "用画笔标注 {tag}",
  "Cannot be shown": "无法显示",
  Redrawn: "重绘图",
  "Real pixels": "真实像素",
  Close: "关闭",
  Save: "保存",

  "{name} is not an image that this browser can read. Attach a PNG, JPEG, WebP, GIF or SVG file.":
    "{name} 不是此浏览器能读取的图片。请添加 PNG、JPEG、WebP、GIF 或 SVG 文件。",
  "{name} is too large: the limits are 50 MB and 120 megapixels. Scale it down first.":
    "{name} 太大：上限为 50 MB 和 1.2 亿像素。请先缩小。",
  "A message takes at most {most} images, so {name} was not attached. Send it in the next one.":
    "一条消息最多包含 {most} 张图片，因此未添加 {name}。请在下一条消息中发送。",
  "A message takes at most {most} images. Send or remove some first.":
    "一条消息最多包含 {most} 张图片。请先发送或移除一些。",
  "{name} was not attached. {cause}": "未添加 {name}。{cause}",
  "{more} more were not attached either.": "另有 {more} 个文件也未添加。",
  "Run as task": "作为任务运行",
  "A task takes no images. Send this as a message, or remove its images.":
    "任务不能包含图片。请作为消息发送，或移除其中的图片。",
  "Copy takes the text alone. Open an image to save it.": "“复制”只包含文字。如需图片，请打开后保存。",

  "Mark an area": "标注区域",
  "Taking the picture…": "正在截图…",
  "Drag over an area of the page. Esc cancels.": "请在页面上拖动以框选区域。按 Esc 取消。",
  "Mark with a pen": "用画笔标注",
  "Redrawn from the page, with secrets masked. Details may differ from the screen.":
    "根据页面重绘，机密内容已遮盖。细节可能与屏幕不同。",
  "Real pixels. Nothing in them is masked.": "真实像素，其中的内容均未遮盖。",
  "Drawing area": "绘图区",
  "Drag to draw. With the keyboard, arrows move the pen and Shift+arrows draw.":
    "拖动即可绘制。使用键盘时，方向键移动画笔，Shift+方向键绘制。",
  "Erase last stroke": "擦除上一笔",
  Cancel: "取消",
  Attach: "添加",

  "Pin an element": "钉选元素",
  "Pin {tag} with a note": "钉选 {tag} 并添加备注",
  "Note for {tag}": "{tag} 的备注",
  "What about this one?": "这里有什么问题？",
});
