import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { scratch } from "../support/cli.js";
import { startModel } from "./model.js";
import { transports } from "./server.js";

/** The clients give up on a call after this long. Every other call must fit in, on a busy machine. */
const TIMEOUT_SECONDS = 15;

/** The person at the client. A test queues `answers`, and reads what was `asked`. */
function newUser() {
  const user = { answers: [], asked: [] };
  user.ask = (question) => {
    user.asked.push(question);
    return user.answers.shift() ?? { action: "cancel" };
  };
  return user;
}

/** For a client that hands its questions to a web hook. */
async function serveUser(client, user, onEnd) {
  const server = createServer(async (request, response) => {
    const answer = user.ask(client.readQuestion(await json(request)));
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(client.writeAnswer(answer)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

function endGroup({ pid }) {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // The client has ended, and left nothing behind.
  }
}

/** Starts a server, a scripted model and a real client between them. `onEnd` collects the clean-up. */
export async function startConversation({ client, transport, era, entry, onEnd }) {
  const [folder, home] = [scratch(), scratch()];
  const server = await transports[transport]({ entry, era, folder, onEnd });
  const model = await startModel(client.api);
  onEnd(model.close);
  const user = newUser();

  const { child, interrupt } = client.start({
    home,
    server,
    era,
    user,
    userUrl: client.readQuestion && (await serveUser(client, user, onEnd)),
    modelUrl: model.url,
    timeoutSeconds: TIMEOUT_SECONDS,
    write(path, content) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(
        join(home, path),
        typeof content === "string" ? content : JSON.stringify(content),
      );
    },
    spawn: (program, args, env) =>
      spawn(program, args, {
        cwd: scratch(),
        env: { PATH: process.env.PATH, HOME: home, ...env },
        detached: true,
      }),
  });
  onEnd(() => endGroup(child));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  const exited = once(child, "exit");
  const ended = exited.then(() => {
    throw new Error(`${client.name} ended in mid-conversation:\n${output.slice(-3000)}`);
  });
  const prompt = await Promise.race([model.prompt(), ended]);

  const lines = (name) =>
    existsSync(join(folder, name))
      ? readFileSync(join(folder, name), "utf8").split("\n").slice(0, -1)
      : [];
  return {
    prompt,
    user,
    interrupt,
    exited,
    call: (name, args) => Promise.race([model.call(name, args), ended]),
    finishJobs: () => writeFileSync(join(folder, "finish"), ""),
    /** What the probe tools recorded. */
    events: () => lines("events"),
    /** What the client sent to the server. */
    requests: () => lines("requests").map((line) => JSON.parse(line)),
  };
}
