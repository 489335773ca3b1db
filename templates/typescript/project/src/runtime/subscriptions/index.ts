// The feature "subscriptions": clients hear when a resource, or the list of resources, has changed.
import type { Engine } from "../engine/engine.js";
import { stackOf } from "../engine/text.js";
import type { Feature } from "../hosts/feature.js";
import type { Protocol } from "../mcp/protocol.js";
import { Scope } from "../store/scope.js";
import type { Write } from "../store/store.js";
import { connect } from "./connections.js";
import { httpStreams } from "./streams.js";
import { nudge, updateOf } from "./updates.js";

declare module "../api/context.js" {
  interface FeatureContext {
    /** Tells this user's listeners, on any replica. In a rerunnable tool, only if it commits. */
    resourceUpdated(uri: string): Promise<void>;
  }
  interface FeatureServerParts {
    /** Tells that user's listeners, on any replica. */
    resourceUpdated(user: string, uri: string): Promise<void>;
  }
}

export const subscriptions: Feature = {
  attach(protocol) {
    const { engine } = protocol;
    engine.additions.context.push((_, commit) => ({
      resourceUpdated: (uri: string) => orLog(engine, commit(updateOf(uri))),
    }));
    Object.assign(engine.additions.serverParts, {
      resourceUpdated: (user: string, uri: string) => publish(engine, user, updateOf(uri)),
    });
    if (engine.resources.length === 0) return;

    protocol.subscriptions = {
      capabilities: { resources: { subscribe: true, listChanged: true } },
      connect: (server, caller, era) => connect(engine, server, caller, era),
      ...httpStreams(engine),
    };
    if (engine.resources.some(({ definition }) => definition.list)) nudgeAfterChanges(protocol);
  },
};

/** Any tool but a read may have changed what a template lists. */
function nudgeAfterChanges({ engine, methods }: Protocol): void {
  const callTool = methods["tools/call"]!;
  methods["tools/call"] = async (incoming) => {
    const result = await callTool(incoming);
    const mayHaveChanged = engine.tools.get(incoming.params.name)?.definition.effect !== "read";
    if (mayHaveChanged && !("isError" in result)) {
      void publish(engine, incoming.peer.caller.user, [nudge()]);
    }
    return result;
  };
}

function publish(engine: Engine, user: string, writes: Write[]): Promise<void> {
  return orLog(engine, new Scope(engine.store, user).commit([], writes));
}

/** The change itself has happened. It must not look failed because its announcement did. */
async function orLog({ log }: Engine, committing: Promise<unknown>): Promise<void> {
  await committing.catch((error: unknown) =>
    log.warn({ error: stackOf(error) }, "update not announced"),
  );
}
