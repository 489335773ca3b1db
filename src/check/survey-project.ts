import type { Transport } from "../core/answers.js";
import { messageOf } from "../core/errors.js";
import { inSandbox, type Runnable, type Sandbox } from "./sandbox.js";
import { surveyHttp } from "./survey-http.js";
import { surveyStdio } from "./survey-stdio.js";
import type { Survey, SurveyOptions } from "./survey.js";

async function overHttp(
  project: Runnable,
  sandbox: Sandbox,
  options: SurveyOptions,
): Promise<Survey> {
  const server = await sandbox.startHttp();
  try {
    await server.ready(options.patience.timeout);
  } catch (error) {
    const observation = {
      id: "http-unreachable" as const,
      seen: messageOf(error),
      stderr: server.stderr(),
    };
    return { transport: "http", eras: [], observations: [observation], notes: [] };
  }
  const survey = await surveyHttp({ url: new URL(server.url), headers: server.headers }, options);
  return { ...survey, notes: [...survey.notes, ...(project.signInTodo ?? [])] };
}

/** Checks each transport of a generated project, on a throwaway store. */
export function surveyProject(project: Runnable, options: SurveyOptions): Promise<Survey[]> {
  return inSandbox(project, (sandbox) => {
    const survey = (transport: Transport, index: number): Promise<Survey> => {
      const own = { ...options, call: index === 0 ? options.call : undefined };
      if (transport === "http") return overHttp(project, sandbox, own);
      const env = { MCP_STORE_URL: sandbox.storeUrl };
      return surveyStdio({ command: [...project.command, "stdio"], cwd: project.cwd, env }, own);
    };
    return Promise.all(project.transports.map(survey));
  });
}
