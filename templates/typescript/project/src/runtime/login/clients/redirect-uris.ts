const LOOPBACK = /^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d{1,5})?(?=[/?]|$)/;

export const isLoopbackUri = (uri: string): boolean => LOOPBACK.test(uri);

/** The specification allows https and loopback. Cursor cannot register without `cursor://` too. */
export function isUsableUri(uri: string): boolean {
  const url = URL.parse(uri);
  if (!url?.host || url.username || url.password || /[^!-~]|[#\\*]/.test(uri)) return false;
  return /^(https|cursor):\/\//.test(uri) || isLoopbackUri(uri);
}

/** Letter by letter, except for a loopback port: a desktop client takes whichever is free. */
export function isRegistered(uri: string, registered: string[]): boolean {
  const withoutPort = (each: string): string => each.replace(LOOPBACK, "$1");
  return isUsableUri(uri) && registered.map(withoutPort).includes(withoutPort(uri));
}
