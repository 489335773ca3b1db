// The page knows some of the server's messages by their words, so these come from the server's code.
import { expect, it } from "vitest";
import { errorResult } from "../../templates/typescript/project/src/runtime/engine/refusal.js";
import { outcomeUnknown } from "../../templates/typescript/project/src/runtime/engine/refusal.js";
import { forSending } from "../../templates/typescript/project/src/runtime/engine/tools/notices.js";
import { outputOf } from "../../templates/typescript/project/src/runtime/views/page/results.js";

const failure = (result) => outputOf(undefined, result).catch((error) => error);

it("never says that nothing was done because an error quotes the words of a refusal", async () => {
  const quoted = "The bank needs the user's confirmation, and this client is new.";
  expect(await failure(errorResult({ message: quoted }))).toMatchObject({ message: quoted });
  expect(await failure(errorResult(outcomeUnknown(quoted)))).toMatchObject({
    message: expect.stringMatching(/^This may or may not have been carried out/),
    canRetry: false,
  });
});

it("shows a stored error without the model's notice, and offers no retry", async () => {
  const replay = { notice: "Replay.", firstCalledAt: "2026-01-01T00:00:00Z" };
  const result = forSending(errorResult({ message: "No stock." }), undefined, replay);
  expect(await failure(result)).toMatchObject({ message: "No stock.", canRetry: false });
});
