// Holds a subject to every suite of the features that it has. ../README.md describes a subject.
import { afterAll, beforeAll, describe, onTestFinished, test } from "vitest";
import { scratch } from "../../support/cli.js";
import { lacks, startDatabase } from "../../support/databases.js";
import * as suites from "../suites/index.js";
import { httpClient, stdioClient, tokenOf } from "./clients.js";
import { Server } from "./server.js";
import { startWitness } from "./witness.js";

/** The features that come with a store, beside its name. "own" is one that the platform provides. */
const STORE_FEATURES = {
  memory: [],
  own: ["durable"],
  sqlite: ["durable", "replicas"],
  redis: ["durable", "replicas", "database"],
  postgres: ["durable", "replicas", "database"],
};

const SUBJECT_FEATURES = ["process", "stdio", "cancellation", "media", "confirm", "tasks"];

/** Tests share servers, and keep out of each other's way by never sharing a user. */
const USERS = Array.from({ length: 150 }, (_, index) => `u${index}`);

export function contract(subject) {
  const unknown = subject.features.filter((name) => !SUBJECT_FEATURES.includes(name));
  if (unknown.length > 0) throw new Error(`The contract has no such feature: ${unknown.join()}`);

  subject.stores.forEach((store, index) => {
    describe.skipIf(store !== "own" && lacks(store))(`on the ${store} store`, () => {
      const features = ["core", store, ...subject.features, ...STORE_FEATURES[store]];
      const has = (needs) => needs.every((name) => features.includes(name));
      const it = useServers(subject, store, has(["replicas"]));
      for (const [name, { needs, everyStore, define }] of Object.entries(suites)) {
        if (!has(needs) || (index > 0 && !everyStore)) continue;
        describe(`${name} [${needs.join(", ")}]`, () => define(it));
      }
    });
  });
}

/** Gives a `test` whose fixtures are clients of the shared servers, and ways to start others. */
function useServers(subject, store, hasReplicas) {
  const unusedUsers = [...USERS];
  const shared = [];
  let commandOf, database, witness;

  function newServer(transport, { HOME = scratch(), ...more } = {}) {
    const settings = {
      PORT: "0",
      MCP_AUTH: "token",
      MCP_AUTH_TOKENS: USERS.map((user) => `${user}:${tokenOf(user)}`).join(),
      MCP_DRAIN_DELAY_SECONDS: "0",
      PROBE_URL: witness.url,
      ...(database && { MCP_STORE_URL: database.url }),
      ...more,
    };
    const command = commandOf({ transport, settings, home: HOME });
    return new Server(command, { HOME, ...subject.env, ...settings }, subject.portIn);
  }

  function ownServer(transport, settings) {
    const server = newServer(transport, settings);
    onTestFinished(() => server.stop());
    return server;
  }

  beforeAll(async () => {
    witness = await startWitness();
    commandOf = await subject.build(store);
    if (store !== "own") database = await startDatabase(store);
    shared.push(newServer("http"), ...(hasReplicas ? [newServer("http")] : []));
    await Promise.all(shared.map((server) => server.listen()));
  });

  afterAll(async () => {
    await Promise.all(shared.map((server) => server.stop()));
    witness?.stop();
    await database?.stop();
  });

  function newUser() {
    if (unusedUsers.length === 0) throw new Error("The contract needs more USERS.");
    return unusedUsers.shift();
  }

  /* oxlint-disable no-empty-pattern -- Vitest reads a fixture's needs from its first parameter. */
  return test.extend({
    user: ({}, use) => use(newUser()),
    /** Two replicas, as that user. Where a store has no replicas, they are the same server. */
    one: ({ user }, use) => use(httpClient(shared[0], user)),
    two: ({ user }, use) => use(httpClient(shared.at(-1), user)),
    /** Another user. */
    stranger: ({}, use) => use(httpClient(shared.at(-1), newUser())),
    probe: ({}, use) => use(witness.probe),
    database: ({}, use) => use(database),
    /** Starts a server of the test's own, on the same database, with more settings. */
    start: ({ user }, use) =>
      use(async (settings) => httpClient(await ownServer("http", settings).listen(), user)),
    startStdio: ({}, use) =>
      use((era, settings) => stdioClient(ownServer("stdio", settings).spawn(), era)),
  });
}
