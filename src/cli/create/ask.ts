import { homedir } from "node:os";
import { clients } from "../../clients/clients.js";
import {
  checkDirectory,
  checkPlatform,
  type CreateRequest,
  locate,
} from "../../commands/create.js";
import {
  type Answers,
  answersFrom,
  checkDescription,
  defaultAnswers,
  envFileOf,
  hasDatabase,
  isUrlOf,
  type StoreName,
  transportsOf,
} from "../../core/answers.js";
import type { ClientName } from "../../core/client-names.js";
import { UsageError } from "../../core/errors.js";
import { toolName } from "../../core/names.js";
import type { ToolList } from "../../core/tool-list.js";
import { suitsWorkers } from "../../targets/registry.js";
import { askChoice, askChoices, askText } from "../prompts.js";
import { askKind } from "../add-tool/ask-kind.js";

// A shell would expand "~", but a path that is typed at a prompt passes through none.
const expandHome = (path: string): string => path.replace(/^~(?=$|[\\/])/, () => homedir());

async function askDirectory({ language }: CreateRequest["answers"]): Promise<string> {
  const check = (text: string) => checkDirectory(expandHome(text), language);
  return expandHome(await askText("Where should it go?", { fallback: "my-server", check }));
}

async function askTools(serverName: string): Promise<ToolList> {
  const chosen = await askChoices(
    "Which tools should it start with?",
    {
      shop: "baskets and orders: shows every feature",
      hello: "one small tool",
      "my own": "by name and kind",
    },
    ["shop"],
  );
  const list: ToolList = { sets: chosen.filter((choice) => choice !== "my own"), own: [] };
  const check = (text: string) => {
    const name = text && toolName(text, serverName);
    if (list.own.some((tool) => tool.name === name))
      throw new UsageError(`You have ${name} already.`);
  };
  while (chosen.includes("my own")) {
    const question = { fallback: "", placeholder: "leave empty to go on", check };
    const typed = await askText("Name a tool of your own", question);
    if (!typed) break;
    const name = toolName(typed, serverName);
    list.own.push({ name, ...(await askKind(name)) });
  }
  return list;
}

async function askDescription({ registryName }: Partial<Answers>): Promise<Partial<Answers>> {
  const check = (text: string) => {
    if (registryName && [...text].length > 100) {
      throw new UsageError("The MCP Registry takes 100 characters. Shorten it.");
    }
    checkDescription(text);
  };
  const question = { fallback: "", placeholder: "one sentence, for its README and package", check };
  return answersFrom({ description: await askText("What does it do?", question) });
}

/** An empty answer chooses the database that compose.yaml bundles. */
async function askStoreUrl(store: StoreName): Promise<string | undefined> {
  const form = store === "redis" ? "redis://HOST:6379" : "postgres://USER:PASSWORD@HOST/DATABASE";
  const check = (text: string) => {
    if (text && !(isUrlOf(store, text) && URL.canParse(text))) {
      throw new UsageError(`Give ${form}, with special characters percent-encoded.`);
    }
  };
  const question = { fallback: "", placeholder: "leave empty to run one with compose.yaml", check };
  return (await askText(`What is the database's URL? (${form})`, question)) || undefined;
}

async function askTransport(offersWorkers: boolean): Promise<Partial<Answers>> {
  const question = "How will clients connect?";
  const hints = {
    both: "stdio and HTTP",
    stdio: "a local client starts it",
    http: "a service on a network",
  };
  if (!offersWorkers) {
    return { transport: await askChoice(question, hints, defaultAnswers.transport) };
  }
  const all = { ...hints, workers: "HTTP, on Cloudflare Workers" };
  const choice = await askChoice(question, all, defaultAnswers.transport);
  return answersFrom(choice === "workers" ? { platform: choice } : { transport: choice });
}

/** Asks for all that the flags left open. `platform` is that flag, as typed. */
export async function askForProject(
  given: Partial<CreateRequest> & Pick<CreateRequest, "answers">,
  platform?: string,
): Promise<CreateRequest> {
  const answers = { ...given.answers };
  checkPlatform(answers);
  // Nobody should answer five questions to learn that the folder will not do.
  if (given.directory) checkDirectory(given.directory, answers.language);
  const directory = given.directory ?? (await askDirectory(answers));
  if (!answers.description) Object.assign(answers, await askDescription(answers));
  const offersWorkers = !platform && !given.storeUrl && suitsWorkers(answers);
  if (!answers.transport) Object.assign(answers, await askTransport(offersWorkers));
  checkPlatform(answers);
  answers.store ??= await askChoice(
    "Where should it keep its state?",
    {
      sqlite: "one machine: a file, with no set-up",
      memory: "tools that keep nothing: lost at every restart",
      redis: "several replicas, on Redis or Valkey",
      postgres: "several replicas, and your own SQL exactly once",
    },
    defaultAnswers.store,
  );
  const { store } = answers;
  const storeUrl =
    given.storeUrl ?? (hasDatabase({ store }) ? await askStoreUrl(store) : undefined);
  const tools = given.tools ?? (await askTools(locate(directory, answers.packageName).serverName));
  if (answers.transport !== "stdio") {
    answers.auth ??= await askChoice(
      "How should HTTP clients sign in?",
      {
        token: `a random token in ${envFileOf(answers)}`,
        oauth: "your authorization server",
        login: "with GitHub, Google or OpenID Connect",
        custom: "your own code, such as API keys in a table",
        none: "loopback only",
      },
      defaultAnswers.auth,
    );
  }
  return { ...given, directory, answers, tools, storeUrl };
}

/** The last question. It offers only the clients that can reach the server. */
export function askClients(answers: Answers): Promise<ClientName[]> {
  const hints = Object.entries(clients)
    .filter(([, client]) => transportsOf(answers)[0] === "stdio" || client.http)
    .map(([name, client]) => [name, client.projectFile ?? "its own file, outside the project"]);
  return askChoices<ClientName>("Add it to a client's config?", Object.fromEntries(hints), []);
}
