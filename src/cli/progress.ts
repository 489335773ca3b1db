import { styleText } from "node:util";
import { type CommonFlags, framed, say } from "./frame.js";

const marks = { done: ["green", "✔"], failed: ["red", "✖"], skipped: ["dim", "–"] } as const;
const frames = "◐◓◑◒";

/**
 * A line for each step, which spins on a terminal while the step runs. clack's spinner is of no
 * use here: it takes over the keyboard and answers Ctrl-C with exit code 0.
 */
export function progress(flags: CommonFlags) {
  const stream = flags.json ? process.stderr : process.stdout;
  const live = stream.isTTY && process.env.TERM !== "dumb";
  let timer: NodeJS.Timeout | undefined;

  function clear(): void {
    if (timer) stream.write("\r\x1b[K");
    clearInterval(timer);
    timer = undefined;
  }

  return {
    clear,
    start(text: string): void {
      if (!live) return say(flags, `… ${text}`);
      let tick = 0;
      const draw = () => stream.write(`\r${framed(`${frames[tick++ % frames.length]} ${text}`)}`);
      timer = setInterval(draw, 120);
      draw();
    },
    end(status: keyof typeof marks, text: string): void {
      clear();
      const [style, mark] = marks[status];
      say(flags, `${live && stream.hasColors() ? styleText(style, mark) : mark} ${text}`);
    },
  };
}
