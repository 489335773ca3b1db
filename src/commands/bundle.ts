import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { isBundle, pack, unpack, writeFiles } from "../bundle/archive.js";
import { refuseLeaks } from "../bundle/leaks.js";
import { manifestOf } from "../bundle/manifest.js";
import { adviceFor, listsOf, trialSettings } from "../bundle/trial.js";
import { fetchInspector } from "../check/inspector-cache.js";
import { type SmokeReport, smokeTest } from "../check/smoke.js";
import { transportsOf } from "../core/answers.js";
import { messageOf, StepError, UsageError } from "../core/errors.js";
import { requireProject } from "../project/find.js";
import type { Project } from "../project/project.js";
import { isNewer } from "../core/version.js";
import { withScratchFolder } from "../system/files.js";
import type { Contents } from "../targets/bundle-part.js";
import { manifests, targetOf } from "../targets/registry.js";

export interface BundleOptions {
  cwd: string;
  out?: string;
  /** Makes and proves the bundle from the build that is there, and does not write it. */
  dryRun?: boolean;
}

export interface BundleReport {
  file: string;
  bytes: number;
  files: string[];
  manifest: object;
  native: string[];
  smoke: SmokeReport;
  notes: string[];
}

export async function bundle({ cwd, out, dryRun }: BundleOptions): Promise<BundleReport> {
  const project = requireProject(cwd, manifests);
  const { root, answers } = project;
  const target = targetOf(answers);
  if (!target.bundle) throw new UsageError(`A ${target.label} project cannot be bundled.`);
  if (!transportsOf(answers).includes("stdio")) {
    throw new UsageError(
      "A bundle runs over stdio, which this project lacks. Run mcp-gen upgrade --transport both.",
    );
  }
  const file = out ? resolve(cwd, out) : join(root, `${answers.serverName}.mcpb`);
  const existing = statSync(file, { throwIfNoEntry: false });
  if (existing && !(existing.isFile() && isBundle(readFileSync(file)))) {
    throw new UsageError(`${file} exists and is no bundle. Name another file with --out.`);
  }

  if (!dryRun) {
    const toolchain = target.toolchain(answers);
    const { ok, output } = await toolchain.run("build", root);
    if (!ok) throw new StepError(`${toolchain.commands.build} failed:\n${output}`);
  }
  const contents = await (await target.bundle()).contentsOf(project);
  refuseLeaks(contents, project.files.read(".env") ?? "");

  const { archive, ...proven } = await withScratchFolder((scratch) =>
    packAndProve(project, contents, scratch),
  );
  if (!dryRun) save(file, archive);
  const { native, files } = contents;
  return { file, bytes: archive.length, files: [...files.keys()], native, ...proven };
}

function save(file: string, archive: Uint8Array): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, Buffer.from(archive));
  } catch (error) {
    throw new StepError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}

async function packAndProve(project: Project, contents: Contents, scratch: string) {
  const { answers } = project;
  const target = targetOf(answers);
  const { entry } = target.toolchain(answers);
  const { about, files, leftOut, node, native } = contents;
  const inspector = await fetchInspector();
  const settings = trialSettings(project, about.settings, scratch);
  // Clients start a bundle from a folder that is not the bundle's.
  const serverIn = (folder: string) => ({
    inspector,
    cwd: scratch,
    command: [process.execPath, join(scratch, folder, entry)],
  });

  writeFiles(join(scratch, "staged"), files);
  const lists = await listsOf({ ...serverIn("staged"), scratch }, settings);
  const manifest = manifestOf(contents, entry, lists);
  files.set("manifest.json", { bytes: Buffer.from(JSON.stringify(manifest, null, 2)) });
  const archive = pack(files);

  unpack(archive, join(scratch, "unpacked"), files);
  const isNodeOld = isNewer(node, process.versions.node);
  const smoke = await smokeTest({
    ...serverIn("unpacked"),
    env: settings.env,
    transports: ["stdio"],
    auth: "none",
    store: isNodeOld ? "memory" : answers.store,
    call: target.items.smokeCall(project),
  });
  const failure = smoke.cells.find((cell) => cell.failure)?.failure;
  if (failure) {
    throw new StepError(
      `The unpacked bundle failed the smoke test, and was not written: ${failure.message}\n${failure.stderr}${adviceFor(settings)}`,
    );
  }

  const notes = [
    isNodeOld &&
      `The bundle needs Node ${node.replace(/\.0$/, "")} or later, and this is ${process.version}. It was tested on the memory store: run this command on a later Node to test its SQLite store.`,
    leftOut.length > 0 &&
      `It leaves out these secrets and databases, which npm pack would ship: ${leftOut.join(", ")}.`,
    native.length > 0 &&
      `It has native code, for ${process.platform} ${process.arch}: ${native.join(", ")}. Claude Desktop on macOS is reported to refuse native modules.`,
  ].filter((note) => typeof note === "string");
  return { archive, manifest, smoke, notes };
}
