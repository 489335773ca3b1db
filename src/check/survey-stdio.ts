import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { withScratchFolder } from "../system/files.js";
import { type Agenda, type Conversation, converse } from "./conversation.js";
import type { Observation } from "./findings.js";
import { languageOfLaunch } from "./language.js";
import { type Survey, surveyEras, type SurveyOptions } from "./survey.js";
import { quote } from "./text.js";
import { differences, type Era, reordering } from "./tool-list.js";
import { type Launch, openStdio, type StdioWire } from "./wire/stdio.js";

/** The command as a client's config would hold it: with absolute paths. */
const anchored = ({ command, cwd }: Launch): string[] =>
  command.map((word) =>
    word.replace(/^(--[\w-]+=)?(.*[./\\].*)$/s, (whole, flag = "", path: string) =>
      existsSync(resolve(cwd, path)) ? flag + resolve(cwd, path) : whole,
    ),
  );

async function fromElsewhere(
  launch: Launch,
  home: Conversation,
  cwd: string,
  timeout: number,
): Promise<Observation[]> {
  // There, npx would not find a project's own program, and would fetch a stranger's of that name.
  const env = { ...launch.env, npm_config_offline: "true" };
  const wire = openStdio({ command: anchored(launch), cwd, env }, timeout);
  try {
    const { refusal, observations, tools = [] } = await converse(wire, home.era, { brief: true });
    const failure = refusal ?? observations[0];
    if (failure) return [{ ...failure, id: "stdio-cwd" }];
    // Only the names count: a description may well mention the working directory.
    const [here, there] = [home.tools ?? [], tools].map((list) =>
      list.map(({ name }) => ({ name })),
    );
    const found = differences(
      { source: "its own folder", tools: here ?? [] },
      { source: "another", tools: there ?? [] },
    );
    // An order that comes from a hash seed changes only between processes.
    return [
      ...found.map((seen) => ({ id: "stdio-cwd" as const, seen })),
      ...reordering(home.tools ?? [], tools),
    ];
  } finally {
    await wire.close();
  }
}

async function probeExit(wire: StdioWire, seconds: number): Promise<Observation[]> {
  const answered = wire.asked.length;
  if (await wire.exitsWithin(seconds)) return [];
  const seen = `It still ran ${seconds} s later`;
  const late = wire.asked[answered];
  if (!late) return [{ id: "stdio-lingers", seen }];
  // A real client stays long enough to answer what a server asks soon after its start.
  const why = `perhaps only because its ${quote(late.method)} came too late for an answer`;
  return [{ id: "stdio-lingers", level: "info", seen: `${seen}, ${why}` }];
}

/** Starts the server three times: for each era, and from another folder. */
export async function surveyStdio(launch: Launch, options: SurveyOptions): Promise<Survey> {
  const { patience } = options;
  let healthy: Conversation | undefined;

  async function talk(era: Era, agenda: Agenda): Promise<Conversation> {
    const wire = openStdio(launch, patience.timeout);
    let said: Conversation;
    try {
      said = await converse(wire, era, agenda);
      const flooded = said.observations.some(({ id }) => id === "output-flood");
      if (said.tools && !flooded && !healthy) {
        healthy = said;
        said.observations.push(...(await probeExit(wire, patience.exit)));
      }
    } finally {
      await wire.close();
    }
    if (said.openSeconds && said.openSeconds > patience.start) {
      said.observations.push({
        id: "stdio-slow-start",
        seen: `Its first answer took ${said.openSeconds.toFixed(1)} s`,
      });
    }
    for (const line of wire.noise) said.observations.push({ id: "stdio-noise", seen: quote(line) });
    return said;
  }

  const survey = await surveyEras("stdio", options, talk);
  const home = healthy;
  if (home) {
    const found = await withScratchFolder((cwd) =>
      fromElsewhere(launch, home, cwd, patience.timeout),
    );
    survey.observations = survey.observations.concat(found);
  }
  return { ...survey, language: await languageOfLaunch(launch) };
}
