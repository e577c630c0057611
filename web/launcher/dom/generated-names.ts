/** Ids and classes that a build or a render makes up, and so differ next time. */
export const GENERATED = /[^\w-]|^_r_|^(radix|headlessui|css|sc|svelte|jsx)-|\d{4}|_\w*\d\w{3}/;
