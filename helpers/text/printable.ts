// Makes a plugin's or a CLI's text safe to print.

/** GitHub's runner takes a line that starts with `::`, or that has `##[`, for a command. A space of no width undoes that. */
export const inert = (text: string): string => text.replace(/^([^\S\n]*:)(?=:)|#(?=#\[)/gm, '$&\u200b');

/** The result can neither move the cursor nor command a runner. */
export const plain = (text: string): string => inert(text.replace(/[^\P{Cc}\n]+/gu, ' '));

/** A heading, and a text that is indented below it. */
export const note = (heading: string, text: string | undefined): string =>
  plain(`${heading}:\n${text}`).replaceAll('\n', '\n    ');
