import { bundle } from "../../commands/bundle.js";
import { formatSmoke } from "../check/report.js";
import { type CommonFlags, finish } from "../frame.js";

export async function run(flags: CommonFlags & { out?: string }): Promise<void> {
  const dryRun = Boolean(flags.dryRun);
  const report = await bundle({ cwd: process.cwd(), out: flags.out, dryRun });
  const { file, bytes, files, smoke, notes } = report;
  const size = `${files.length} files, ${Math.round(bytes / 1000)} KB`;
  const lines = [
    formatSmoke(smoke),
    ...notes,
    dryRun
      ? `Dry run: ${file} (${size}) was not written.`
      : `Wrote ${file} (${size}). Open it with Claude Desktop to install it.`,
  ];
  finish(flags, { ok: true, dryRun, ...report }, lines.join("\n"));
}
