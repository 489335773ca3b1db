// The consent page. The provider knows only this server, and remembers that the user trusts it. So
// without a question of our own, each time, any client could get a code by sending the user a link.
import type { Context } from "hono";
import { digest, randomId } from "../store/ids.js";
import { answerUrl, checkClient, checkRequest } from "./authorization-request.js";
import type { AuthorizationRequest } from "./authorization-request.js";
import { isLoopbackUri } from "./clients/redirect-uris.js";
import { readCookie, SIGN_IN_MS, writeCookie } from "./cookies.js";
import { LoginError } from "./errors.js";
import type { Login } from "./login.js";
import { consentPage, problemPage } from "./pages.js";
import { formOf, required } from "./parameters.js";
import { beginSignIn, startAgain } from "./pending.js";

const CSRF_COOKIE = "mcp-csrf";

/** What the page's form carries, signed. Nothing is stored until the user approves. */
interface Form {
  request: AuthorizationRequest;
  /** The digest of the CSRF cookie of the browser that was shown the page. */
  browser: string;
}

export async function askForConsent(login: Login, c: Context): Promise<Response> {
  const query = new URL(c.req.url).searchParams;
  const { client, address } = await checkClient(login, query);
  let request: AuthorizationRequest;
  try {
    request = checkRequest(login, query, address);
  } catch (error) {
    if (!(error instanceof LoginError)) throw error;
    const backUrl = answerUrl(login, address, error.toJSON());
    // Anyone can register any site, so the browser goes to one only when the user clicks.
    if (isLoopbackUri(address.redirectUri)) return c.redirect(backUrl);
    return problemPage(c, 400, {
      title: "This sign-in cannot start",
      text: error.message,
      backUrl,
    });
  }

  const providerScopes = await login.provider.scopes();
  // An existing cookie is kept, so that two open pages both work.
  const csrf = readCookie(login, c, CSRF_COOKIE) || randomId();
  writeCookie(login, c, CSRF_COOKIE, csrf);
  const form: Form = { request, browser: digest(csrf) };
  const { title, name } = login.engine.info;
  return consentPage(c, {
    server: title ?? name,
    client,
    redirectUri: request.redirectUri,
    provider: login.provider.name,
    providerScopes,
    action: `${login.issuer}/login/consent`,
    form: await login.keys.sign("consent", form, Date.now() + SIGN_IN_MS),
  });
}

export async function takeDecision(login: Login, c: Context): Promise<Response> {
  const posted = await formOf(c.req.raw);
  const form = await login.keys.verify<Form>("consent", required(posted, "form"));
  const csrf = readCookie(login, c, CSRF_COOKIE);
  // Pages on other ports of this host share its cookies, so the origin has to be ours as well.
  const { origin } = new URL(login.issuer);
  const isFromOurPage = (c.req.header("origin") ?? origin) === origin;
  if (!form || !csrf || form.browser !== digest(csrf) || !isFromOurPage) throw startAgain();

  if (posted.get("decision") !== "approve") {
    return c.redirect(answerUrl(login, form.request, { error: "access_denied" }), 303);
  }
  const attempt = await beginSignIn(login, c, form.request);
  return c.redirect(await login.provider.authorizationUrl(attempt), 303);
}
