import { OutcomeUnknown, ToolError } from "../errors.js";
import type { Hide } from "./hide.js";
import type { Prepared } from "./request.js";
import { type Answer, headerLines, readAnswer } from "./response.js";
import { textOf } from "./text.js";

const MAX_REDIRECTS = 5;
const MAX_ERROR_BODY_CHARS = 1200;

/** Failures to find, reach or trust the host. No byte of the request has left. */
const NOT_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_SSL_WRONG_VERSION_NUMBER|UNABLE_TO_VERIFY_LEAF_SIGNATURE)$|(^|_)CERT(_|$)/;

export interface Sending {
  api: string;
  /** Whether the request may change something, so that a failure leaves its outcome unknown. */
  changes: boolean;
  signal: AbortSignal;
  timeoutSeconds: number;
  hide: Hide;
}

/** Returns a successful answer. Anything else is thrown as what it means for a retry. */
export async function send(request: Prepared, sending: Sending): Promise<Answer> {
  const { api, changes, timeoutSeconds, hide } = sending;
  const uncertain = (message: string, detail = ""): Error =>
    changes
      ? new OutcomeUnknown(
          `${message} The outcome is unknown: check whether the change was made before you repeat it.${detail}`,
        )
      : new ToolError(`${message} Try again later.${detail}`);
  if (sending.signal.aborted) throw new ToolError("The call ended before anything was sent.");

  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutSeconds * 1000);
  let answer: Answer;
  try {
    answer = await exchange(request, AbortSignal.any([sending.signal, deadline.signal]));
  } catch (error) {
    if (sending.signal.aborted) throw error;
    if (deadline.signal.aborted)
      throw uncertain(`${api} did not answer within ${timeoutSeconds} seconds.`);
    // Only the code is shown, since a message may quote the URL and a key in it.
    const { code = "no answer", syscall } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
    if (NOT_SENT.test(code) || syscall === "connect") {
      throw new ToolError(
        `${api} cannot be reached (${code}), so nothing was sent. Try again later.`,
      );
    }
    throw uncertain(`The connection to ${api} broke (${code}).`);
  } finally {
    clearTimeout(timer);
  }

  const { status } = answer;
  // 303 is how some APIs say "done, and the result is over there".
  if (status < 300 || status === 304 || (status === 303 && changes)) return answer;
  // A refusal of the credentials is likely to quote them, with or without a label.
  const everyWord = status === 401 || status === 403;
  const said = [...headerLines(answer), textOf(answer) ?? ""]
    .map((part) => hide(part, { everyWord }))
    .join("\n")
    .trim();
  const detail =
    said &&
    `\n${said.slice(0, MAX_ERROR_BODY_CHARS)}${said.length > MAX_ERROR_BODY_CHARS ? "… (cut)" : ""}`;
  if (status >= 500) throw uncertain(`${api} failed with status ${status}.`, detail);
  if (status >= 400)
    throw new ToolError(
      `${api} refused the request with status ${status}. ${advice(status)}${detail}`,
    );
  const redirected = `${api} answered ${status}, a redirect that this server does not follow.`;
  throw changes ? uncertain(redirected, detail) : new ToolError(redirected + detail);
}

function advice(status: number): string {
  if (status === 401 || status === 403)
    return "The server's operator must check its credentials and their rights.";
  return status === 408 || status === 429 ? "Try again later." : "Check the arguments.";
}

/** Follows redirects on the API's own origin only, so credentials never go anywhere else. */
async function exchange({ url, ...init }: Prepared, signal: AbortSignal): Promise<Answer> {
  for (let target = url, hop = 0; ; hop++) {
    const answer = await readAnswer(await fetch(target, { ...init, redirect: "manual", signal }));
    const location = answer.headers.get("Location");
    // After a 301, 302 or 303, a change may have been made already.
    const followed =
      init.method === "GET" || init.method === "HEAD" ? [301, 302, 303, 307, 308] : [307, 308];
    if (!location || !followed.includes(answer.status) || hop === MAX_REDIRECTS) return answer;
    target = new URL(location, target);
    if (target.origin !== url.origin) return answer;
  }
}
