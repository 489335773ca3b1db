/** Takes out the control characters, with which a server's text could drive the terminal. */
export const withoutControls = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");

/** For all but the result, which has stdout to itself. */
export const remark = (text: string): void => console.error(withoutControls(text));
