// The provider has sent the user back. If they are allowed in, their client gets a code.
import type { Context } from "hono";
import { isAllowed, whyRefused } from "./allow-list.js";
import { answerUrl } from "./authorization-request.js";
import { createGrant, signOut } from "./grants.js";
import { recordsOf, userOf, type Login } from "./login.js";
import { problemPage } from "./pages.js";
import { required } from "./parameters.js";
import { takeSignIn } from "./pending.js";
import { saveProviderTokens } from "./provider-tokens.js";
import { ProviderRefusal, reasonOf } from "./providers/provider.js";

export async function finishSignIn(login: Login, c: Context): Promise<Response> {
  const { provider, settings } = login;
  const { log } = login.engine;
  const query = new URL(c.req.url).searchParams;
  const { request, attempt } = await takeSignIn(login, c, required(query, "state"));
  const deniedUrl = answerUrl(login, request, { error: "access_denied" });

  let redeemed: Awaited<ReturnType<typeof provider.redeem>>;
  try {
    redeemed = await provider.redeem(query, attempt);
  } catch (error) {
    const isDenied = error instanceof ProviderRefusal && error.code === "access_denied";
    const fields = { reason: reasonOf(error), fix: fixFor(login, error) };
    log[isDenied ? "info" : "error"](fields, "sign-in failed at the provider");
    if (isDenied) return c.redirect(deniedUrl);
    return problemPage(c, 502, {
      title: `Signing in with ${provider.name} failed`,
      text: "Try again. If it keeps failing, tell whoever runs this server: its log has the reason.",
      backUrl: answerUrl(login, request, { error: "server_error" }),
    });
  }

  const { identity, tokens } = redeemed;
  const user = userOf(settings, identity.subject);
  if (!isAllowed(settings, identity)) {
    const reason = whyRefused(settings, identity);
    log.warn({ user, reason }, "Sign-in refused: the user is not in MCP_LOGIN_ALLOW.");
    // Their older grants may rest on an address that they no longer have.
    await signOut(recordsOf(login, user));
    const account = identity.emails[0] ?? "an account without a verified address";
    return problemPage(c, 403, {
      title: "This account is not allowed here",
      text: `You signed in with ${provider.name} as ${account}. Use another account, or ask whoever runs this server to allow your user id: ${identity.subject}`,
      backUrl: deniedUrl,
    });
  }
  await saveProviderTokens(login, user, tokens);
  const code = await createGrant(login, identity, request);
  log.info({ user, redirect_host: new URL(request.redirectUri).host }, "signed in");
  const address = identity.emails.find((email) => login.scopesOf(email).length > 0);
  if (address && login.scopesOf(identity.subject).length === 0) {
    const fix = `Write ${identity.subject} in place of ${address}.`;
    log.warn({ user, fix }, "MCP_TOKEN_SCOPES goes by user id, so an address grants nothing.");
  }
  return c.redirect(answerUrl(login, request, { code }));
}

/** What the server's owner must change, for the OAuth errors (and GitHub's) that a setting causes. */
function fixFor({ issuer }: Login, error: unknown): string | undefined {
  switch (error instanceof ProviderRefusal && error.code) {
    case "invalid_client":
    case "incorrect_client_credentials":
      return "Check MCP_LOGIN_CLIENT_ID and MCP_LOGIN_CLIENT_SECRET.";
    case "unauthorized_client":
      return "Check MCP_LOGIN_CLIENT_SECRET, and that the app may use the authorization code flow.";
    case "redirect_uri_mismatch":
      return `Register the callback ${issuer}/login/callback at the provider.`;
    case "invalid_scope":
      return "Let the app ask for the scopes that the consent page lists, or correct MCP_LOGIN_SCOPES.";
    default:
      return undefined;
  }
}
