import { OutcomeUnknown, ToolError } from "../api/errors.js";
import { headerLines, linesThatFit, secondsToWait } from "./headers.js";
import type { Hide } from "./hide.js";
import type { Prepared } from "./request.js";
import { type Answer, readAnswer } from "./answer.js";
import { textOf } from "./text.js";

const MAX_REDIRECTS = 5;
const MAX_ERROR_BODY_CHARS = 1200;
const MAX_ERROR_HEADER_CHARS = 500;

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
  const { api, changes, timeoutSeconds } = sending;
  if (sending.signal.aborted) throw new ToolError("The call ended before anything was sent.");

  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutSeconds * 1000);
  let answer: Answer;
  try {
    answer = await exchange(request, AbortSignal.any([sending.signal, deadline.signal]));
  } catch (error) {
    if (sending.signal.aborted) throw error;
    if (deadline.signal.aborted) {
      throw uncertain(changes, `${api} did not answer within ${timeoutSeconds} seconds.`);
    }
    // Only the code is shown, since a message may quote the URL and a key in it.
    const { code = "no answer", syscall } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
    if (NOT_SENT.test(code) || syscall === "connect") {
      throw new ToolError(
        `${api} cannot be reached (${code}), so nothing was sent. Try again later.`,
      );
    }
    throw uncertain(changes, `The connection to ${api} broke (${code}).`);
  } finally {
    clearTimeout(timer);
  }

  const { status } = answer;
  // 303 is how some APIs say "done, and the result is over there".
  if (status < 300 || status === 304 || (status === 303 && changes)) return answer;
  throw failure(answer, sending);
}

function uncertain(changes: boolean, message: string, detail = "", wait?: number): Error {
  if (!changes) {
    return new ToolError(`${message} ${tryAgain(wait)}${detail}`, { retryAfterSeconds: wait });
  }
  return new OutcomeUnknown(
    `${message} The outcome is unknown: check whether the change was made before you repeat it.${detail}`,
  );
}

const tryAgain = (wait?: number): string =>
  wait === undefined
    ? "Try again later."
    : `Try again in ${wait} ${wait === 1 ? "second" : "seconds"}.`;

function failure(answer: Answer, { api, changes, hide }: Sending): Error {
  const { status, headers } = answer;
  const detail = detailOf(answer, hide);
  const wait = secondsToWait(headers);
  if (status >= 500) {
    return uncertain(changes, `${api} failed with status ${status}.`, detail, wait);
  }
  if (status < 400) {
    const redirected = `${api} answered ${status}, a redirect that this server does not follow.`;
    return changes ? uncertain(changes, redirected, detail) : new ToolError(redirected + detail);
  }

  const refused = (advice: string, retryAfterSeconds?: number): Error =>
    new ToolError(`${api} refused the request with status ${status}. ${advice}${detail}`, {
      retryAfterSeconds,
    });
  // Some APIs answer 403 at their rate limit.
  if (status === 429 || (status === 403 && wait !== undefined)) {
    return refused(`That is a rate limit. ${tryAgain(wait)}`, wait);
  }
  if (status === 401 || status === 403) {
    return refused("The server's operator must check its credentials and their rights.");
  }
  if (status === 408 || headers.has("Retry-After")) return refused(tryAgain(wait), wait);
  return refused("Check the arguments.");
}

/** What the API said, on lines of its own. */
function detailOf(answer: Answer, hide: Hide): string {
  // A refusal of the credentials is likely to quote them, with or without a label.
  const everyWord = answer.status === 401 || answer.status === 403;
  const lines = headerLines(answer.headers).map((line) => hide(line, { everyWord }));
  const body = hide(textOf(answer) ?? "", { everyWord }).trim();
  const shown =
    body.slice(0, MAX_ERROR_BODY_CHARS) + (body.length > MAX_ERROR_BODY_CHARS ? "… (cut)" : "");
  return [...linesThatFit(lines, MAX_ERROR_HEADER_CHARS), shown]
    .filter(Boolean)
    .map((line) => `\n${line}`)
    .join("");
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
