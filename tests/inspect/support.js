/** The report, or the error's text. */
export const inspect = async (tab, args) => (await tab.call("page_inspect", args)).text;

/** The number of the first line that has this text. */
export const lineOf = (source, text) => source.split("\n").findIndex((line) => line.includes(text)) + 1;
