// The page's connection to its host.
import { App, applyDocumentTheme, applyHostFonts } from "@modelcontextprotocol/ext-apps";
import { applyHostStyleVariables, type McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { createAction, type Action } from "./action.js";
import { CallError, callTool, outputOf } from "./results.js";
import type { InputOf, OutputOf, ToolName, WriteName } from "./types.js";

export interface View<Tools> {
  /** The official client, for links, messages, display modes and the like. */
  app: App;
  /** Hears of the call that opened this view. `output` rejects if it failed or was cancelled. */
  onResult<Name extends ToolName<Tools>>(
    tool: Name,
    listener: (
      output: Promise<OutputOf<Tools, Name>>,
      input: Partial<InputOf<Tools, Name>>,
    ) => void,
  ): void;
  /** Calls a `read` or `idempotent` tool. */
  call<Name extends Exclude<ToolName<Tools>, WriteName<Tools>>>(
    tool: Name,
    input: InputOf<Tools, Name>,
  ): Promise<OutputOf<Tools, Name>>;
  /** Prepares a call of a `write` or `rerunnable` tool. Make it outside the event handler. */
  action<Name extends WriteName<Tools>>(
    tool: Name,
  ): Action<InputOf<Tools, Name>, OutputOf<Tools, Name>>;
}

/** Connects to the host and follows its theme. Call it once, as `openView<typeof tools>()`. */
export function openView<Tools>(): View<Tools> {
  const app = new App({ name: document.title || "view", version: "1.0.0" });
  const listeners: (() => void)[] = [];
  const shownTools: string[] = [];
  let input: object = {};
  let output: Promise<unknown> | undefined;

  function deliver(latest: Promise<unknown>): void {
    output = latest;
    latest.catch(() => {}); // A listener that comes later still gets the failure.
    for (const listener of listeners) listener();
  }
  const fail = (message: string): void => deliver(Promise.reject(new CallError(message, false)));

  app.addEventListener("toolinput", (params) => (input = params.arguments ?? {}));
  app.addEventListener("toolresult", (result) => deliver(outputOf(app, result)));
  app.addEventListener("toolcancelled", () => fail("The call was cancelled."));
  app.addEventListener("hostcontextchanged", followHost);
  const connected = app.connect().then(() => followHost(app.getHostContext() ?? {}));
  connected.catch(() => fail("This page could not reach the app that shows it."));

  async function call(tool: string, args: unknown): Promise<any> {
    await connected;
    return callTool(app, tool, args as object);
  }

  /** Several tools may share a view. A host may put a prefix on the name, or not give it at all. */
  function wasCalled(tool: string): boolean {
    const called = app.getHostContext()?.toolInfo?.tool.name;
    if (called === undefined) return true;
    const fitting = shownTools.filter((name) => called.endsWith(name));
    return fitting.includes(tool) && fitting.every((name) => name.length <= tool.length);
  }

  return {
    app,
    call,
    action: (tool) => createAction<any, any>((args) => call(tool, args)),
    onResult(tool, listener) {
      function tell(): void {
        if (output && wasCalled(tool)) listener(output as Promise<any>, input as any);
      }
      shownTools.push(tool);
      listeners.push(tell);
      tell();
    },
  };
}

/** A change of context holds only what has changed. */
function followHost({ theme, styles }: McpUiHostContext): void {
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
  if (styles?.css?.fonts) applyHostFonts(styles.css.fonts);
}
