import { converse } from "./conversation.js";
import { Halt, type Observation } from "./findings.js";
import { asObject } from "../core/json.js";
import type { Language } from "./language.js";
import { openings, opens } from "./protocol.js";
import { probeAuth } from "./survey-auth.js";
import { type Survey, surveyEras, type SurveyOptions } from "./survey.js";
import type { Era } from "./tool-list.js";
import { type Endpoint, type Headers, HttpWire } from "./wire/http.js";
import { describe } from "./wire/wire.js";

const foreignHost = "mcp-gen.invalid";
const foreignOrigin = `https://${foreignHost}`;

const isLocalServer = ({ hostname }: URL): boolean =>
  /^(127(\.\d+){3}|\[::1\]|0\.0\.0\.0|(.+\.)?localhost)$/.test(hostname);

function probeGuards(endpoint: Endpoint, eras: Era[], timeout: number): Promise<Observation[]>[] {
  const wireWith = (extra: Headers): HttpWire =>
    new HttpWire({ ...endpoint, headers: { ...endpoint.headers, ...extra } }, timeout);

  async function accepts(era: Era, name: "host" | "origin", value: string): Promise<Observation[]> {
    const wire = wireWith({ [name]: value });
    const [method, params] = openings[era];
    const reply = await wire.request(method, params);
    await wire.close();
    const served: Observation = {
      id: `http-foreign-${name}`,
      seen: `${method} was served with ${name}: ${value}`,
    };
    return [...(opens(era, reply) ? [served] : []), ...cors(reply.headers)];
  }

  function cors(headers: Record<string, unknown>): Observation[] {
    const allowed = headers["access-control-allow-origin"];
    if (allowed !== "*" && allowed !== foreignOrigin) return [];
    return [{ id: "http-wildcard-cors", seen: `Access-Control-Allow-Origin: ${allowed}` }];
  }

  async function preflight(): Promise<Observation[]> {
    const headers = { origin: foreignOrigin, "access-control-request-method": "POST" };
    return cors(
      (await wireWith({}).exchange({ method: "OPTIONS", headers, headersOnly: true })).headers,
    );
  }

  async function refuses(method: string): Promise<Observation[]> {
    const headers = { accept: "application/json, text/event-stream" };
    const { status } = await wireWith({}).exchange({ method, headers, headersOnly: true });
    return status === 405 ? [] : [{ id: "http-methods", seen: `${method} gave HTTP ${status}` }];
  }

  async function needsVersionHeader(): Promise<Observation[]> {
    const wire = wireWith({});
    try {
      if (!opens("legacy", await wire.request(...openings.legacy))) return [];
      await wire.notify("notifications/initialized");
      wire.dropVersionHeader();
      const reply = await wire.request("ping");
      // A server that merely lacks ping has read the request.
      if (reply.status !== 400 || asObject(reply.error).code === -32601) return [];
      return [{ id: "http-version-header", seen: `Without it, ping gave ${describe(reply)}` }];
    } finally {
      await wire.close();
    }
  }

  // Elsewhere a foreign Host does no harm, and could lead to another site behind the same proxy.
  const hostEras = isLocalServer(endpoint.url) ? eras : [];
  return [
    ...hostEras.map((era) => accepts(era, "host", foreignHost)),
    ...eras.map((era) => accepts(era, "origin", foreignOrigin)),
    ...(eras.length > 0 ? [preflight()] : []),
    ...(eras.includes("legacy") ? [needsVersionHeader()] : []),
    ...(eras.join() === "modern" ? ["GET", "DELETE"].map(refuses) : []),
  ];
}

export async function surveyHttp(endpoint: Endpoint, options: SurveyOptions): Promise<Survey> {
  const { timeout } = options.patience;
  let language: Language | undefined;
  const survey = await surveyEras("http", options, async (era, agenda) => {
    const wire = new HttpWire(endpoint, timeout);
    const said = await converse(wire, era, agenda);
    await wire.close();
    language ??= wire.language;
    if (era === "modern" && !said.refusal && wire.session) {
      said.observations.push({
        id: "http-session-id",
        seen: "A reply had an Mcp-Session-Id header",
      });
    }
    return said;
  });

  const probes = probeGuards(endpoint, survey.eras, timeout);
  if (survey.eras.length > 0 || survey.observations.some(({ id }) => id === "http-unauthorized")) {
    probes.push(probeAuth(endpoint, survey, timeout));
  }
  const found = await Promise.all(
    probes.map((probe) =>
      probe.catch((error: unknown) => {
        if (!(error instanceof Halt)) throw error;
        // To drop a request that no client should send is one way to refuse it.
        survey.notes.push(`A request that tests the HTTP guards got no verdict: ${error.message}`);
        return [];
      }),
    ),
  );
  return { ...survey, language, observations: [...survey.observations, ...found.flat()] };
}
