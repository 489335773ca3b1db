/** Sends all later output of `process.stdout` to stderr, and gives the one way to the real stdout. */
export function reserveStdout(): typeof process.stdout.write {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return write;
}
