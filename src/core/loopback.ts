/** Whether a text is a URL whose host is this machine. */
export const isLoopbackUrl = (url: string): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])$/i.test(URL.parse(url)?.hostname ?? "");
