import {
  type ClientContext,
  type InitializeResponse,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import { replaceFile } from '../../../os/files.ts';
import { asObject, asString } from '../../../transcripts/json.ts';
import { type AcpSpec, type AgentHabits, type AgentOffers, AUTH_REQUIRED } from '../../acp-contract.ts';
import { AgentFault } from './budget.ts';
import { loginOf } from './login.ts';
import type { ConversationRecord } from './record.ts';
import type { Recorder } from './recorder.ts';
import type { Settings } from './settings.ts';

/** Marks an agent's id that had to be encoded to be one of Farhand's. */
const ENCODED = 'b64-';

/** What an agent said of itself. */
export interface Greeting extends InitializeResponse {
  habits: Partial<AgentHabits>;
  /** How to sign it in, as a sentence. */
  login: string;
}

export interface Opened {
  /** As the agent knows it. */
  sessionId: string;
  conversationId: string;
  resumed: boolean;
  /** Why the conversation that was asked for is not continued. */
  obstacle?: string;
}

interface Parts {
  agent: ClientContext;
  spec: AcpSpec;
  greeting: Greeting;
  record: ConversationRecord;
  recorder: Recorder;
  settings: Settings;
}

const toConversationId = (id: string): string =>
  /^[A-Za-z0-9][\w-]{0,127}$/.test(id) && !id.startsWith(ENCODED)
    ? id
    : (ENCODED + Buffer.from(id).toString('base64url')).slice(0, 128);

const toSessionId = (id: string): string =>
  id.startsWith(ENCODED) ? Buffer.from(id.slice(ENCODED.length), 'base64url').toString() : id;

/** An agent's own words are often only in an error's data. */
export function wordsOf({ message, data }: { message: string; data?: unknown }): string {
  const details = asString(asObject(data).details ?? asObject(data).message ?? data);
  const words = details && !message.includes(details) ? `${message}: ${details}` : message;
  return words.replace(/^Internal error: /, '');
}

/** Farhand offers neither files nor terminals, so the agent uses its own. */
export async function greet(agent: ClientContext, { acp, file }: AcpSpec): Promise<Greeting> {
  const answer = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: { elicitation: { form: {} }, auth: { terminal: true } },
  });
  if (answer?.protocolVersion !== PROTOCOL_VERSION)
    throw new AgentFault(`speaks version ${answer?.protocolVersion} of ACP, and Farhand version ${PROTOCOL_VERSION}.`);
  const habits = acp.habits.find(({ agentName }) => agentName === answer.agentInfo?.name);
  return { ...answer, habits: habits ?? {}, login: loginOf(answer, habits?.login, file) };
}

const canResume = ({ agentCapabilities: can }: Greeting): boolean =>
  Boolean(can?.loadSession || can?.sessionCapabilities?.resume);

const placeOf = ({ cwd, acp }: AcpSpec): NewSessionRequest => ({
  cwd,
  mcpServers: acp.mcpServers.map((server) => ({ ...server, env: [] })),
});

/**
 * Gives the obstacle, if there is one. The history is the earlier session's record, which is exact. The agent's replay
 * is used only once that is gone.
 */
async function resume(
  { agent, spec, greeting, record, recorder, settings }: Parts,
  id: string,
): Promise<string | undefined> {
  const { label, earlierRecord } = spec.acp;
  if (!canResume(greeting)) return `${label} cannot load a conversation`;
  const { loadSession, sessionCapabilities } = greeting.agentCapabilities ?? {};
  const skipsReplay = !loadSession || (earlierRecord && sessionCapabilities?.resume);
  const params = { ...placeOf(spec), sessionId: toSessionId(id) };
  if (!earlierRecord) recorder.phase = 'replay';
  try {
    settings.hear((await agent.request(skipsReplay ? 'session/resume' : 'session/load', params)) ?? {});
  } catch (error) {
    if (!(error instanceof RequestError) || error.code === AUTH_REQUIRED) throw error;
    return `${label} could not load it (${wordsOf(error).split('\n')[0]?.replace(/\.$/, '')})`;
  } finally {
    recorder.flush();
    recorder.phase = 'ignored';
  }
  record.copyFrom(earlierRecord);
  return undefined;
}

async function start({ agent, spec, settings }: Parts): Promise<string> {
  const answer = await agent.request('session/new', placeOf(spec));
  if (!asString(answer?.sessionId)) throw new AgentFault('opened a conversation that has no id.');
  settings.hear(answer);
  return answer.sessionId;
}

/** Continues the conversation or starts one, and enters its model and mode before any prompt. */
export async function openConversation(parts: Parts): Promise<Opened> {
  const { agent, spec, greeting, settings } = parts;
  const { conversationId: wanted, mayStartFresh, askingModes, offersFile, model } = spec.acp;
  const obstacle = wanted && (await resume(parts, wanted));
  if (obstacle && !mayStartFresh) throw new AgentFault(`cannot continue that conversation: ${obstacle}.`);
  const resumed = !!wanted && !obstacle;
  const sessionId = resumed ? toSessionId(wanted) : await start(parts);

  const modes = settings.offered('mode');
  const asking = askingModes.find((mode) => modes.includes(mode));
  const usual = asking ?? settings.current('mode');
  const offers: AgentOffers = {
    resume: canResume(greeting),
    models: settings.offered('model'),
    modes: [...new Set(usual ? [usual, ...modes] : modes)],
  };
  // The mode that a resumed conversation was left in says nothing of the agent's usual one.
  if (!resumed || asking || !usual) replaceFile(offersFile, JSON.stringify(offers));

  const mode = spec.acp.mode ?? asking;
  if (model) await settings.change(agent, sessionId, 'model', model);
  if (mode) await settings.change(agent, sessionId, 'mode', mode);
  return { sessionId, conversationId: toConversationId(sessionId), resumed, obstacle };
}
