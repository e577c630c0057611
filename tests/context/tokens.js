import { getEncoding } from "js-tiktoken";

const encodings = ["o200k_base", "cl100k_base"].map((name) => getEncoding(name));

/** By the dearer of two real tokenizers. */
export const tokensIn = (text) => Math.max(...encodings.map((encoding) => encoding.encode(text).length));

/** The context in a message's text, without the line that names the page. */
export const contextIn = (text) => text.split("\n[发自: ")[0].match(/^Context, recorded by aiti.*/ms)?.[0];
