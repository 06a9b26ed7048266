import { type EngineSupports, ONLY_A_TERMINAL, PLAN_MODE } from '@farhand/protocol';
import { ACP_HOOKS, type AgentOffers } from '../../host/acp-contract.ts';
import { asCount, asObjects, asString } from '../../transcripts/json.ts';
import type { Engine, HookCall, HookMeaning, LaunchPlan, LaunchRequest, Observation, Status } from '../engine.ts';
import { offersFile } from './offers.ts';
import { acpTranscript } from './transcript.ts';

/** The names that agents give to the mode that asks before it runs or edits. */
const ASKING_MODES = ['default', 'approve', 'manual', 'read-only'];
/** The server waits 45 s for a launch. */
const OPEN_LIMIT_MS = 40_000;
/** Some agents take a dollar sign too. A path is no command. */
const COMMAND = /^\s*(?:\/[\w:.-]+|\$[a-z][\w-]*)(?:\s|$)/;

/** An agent that speaks the Agent Client Protocol on its standard streams. */
export interface AcpAgent
  extends Partial<Pick<Engine, 'installHint' | 'installFolders' | 'sessionVariables' | 'untested'>> {
  name: string;
  label: string;
  command: string[];
  /** What it is known to offer before it has started here. */
  offers?: AgentOffers;
  /** If it asks first under none of the usual names. */
  askingMode?: string;
  /** It is listed in `engines/adapter-catalog.ts`. */
  hasAdapter?: boolean;
  /** For one that the machine's owner added. */
  custom?: LaunchPlan['custom'];
}

function readHook({ name, payload }: HookCall): HookMeaning {
  if (name === ACP_HOOKS.turn) return { inTurn: payload.inTurn === true };
  if (name !== ACP_HOOKS.conversation) return {};
  const [conversationId, file] = [asString(payload.conversationId), asString(payload.file)];
  return {
    binding: { conversationId, file, cause: 'startup', hasHistory: true, since: asCount(payload.historyBefore) },
  };
}

function status({ hooks }: Observation): Status {
  return hooks.get(ACP_HOOKS.turn)?.payload.inTurn
    ? { activity: 'working', hold: 'turn' }
    : { activity: 'idle', hold: null };
}

/** Only the agent can say whether it has the conversation, so its host settles the continuity. */
function planOf(agent: AcpAgent, request: LaunchRequest): LaunchPlan {
  const { name, label, command, askingMode } = agent;
  const { home, mode, model, inUse, conversationId: wanted } = request;
  const conversationId = inUse ? undefined : wanted;
  const askingModes = askingMode ? [askingMode] : ASKING_MODES;
  return {
    args: command.slice(1),
    conversationId: conversationId ?? null,
    continuity: 'fresh',
    custom: agent.custom,
    obstacle: wanted && inUse ? `another session of ${label} has it open` : undefined,
    acp: {
      label,
      offersFile: offersFile(home, name),
      mode,
      model,
      askingModes,
      conversationId,
      adapter: agent.hasAdapter ? name : undefined,
    },
  };
}

/** Each feature that the protocol leaves to the agent is offered once the agent has said that it has it. */
export function acpEngine(agent: AcpAgent, offers: AgentOffers | undefined = agent.offers): Engine {
  const { name, label, command, installFolders, sessionVariables, untested, askingMode } = agent;
  const { resume = false, models = [], modes = [] } = offers ?? {};
  const supports: EngineSupports = {
    ...ONLY_A_TERMINAL,
    terminal: false,
    timeline: true,
    activity: true,
    interrupt: true,
    resume,
    changeModel: models.length > 0,
    changeMode: modes.length > 0,
  };
  return {
    name,
    label,
    agent: true,
    supports,
    installHint: agent.installHint ?? `Install it, so that \`${command.join(' ')}\` runs.`,
    installFolders,
    sessionVariables,
    untested,
    withOffers: (said) => acpEngine(agent, said),
    modes,
    mayNotAsk: modes[0] !== askingMode && !ASKING_MODES.includes(modes[0] ?? ''),
    strictModes: modes.filter((mode) => mode === PLAN_MODE),
    models,
    launchRule: { stillMs: OPEN_LIMIT_MS, limitMs: OPEN_LIMIT_MS, atPrompt: false },
    pollMs: 1000,
    program: () => command[0] ?? name,
    plan: (request) => planOf(agent, request),
    status,
    runningJob: () => undefined,
    // An agent would take it for a command that it lacks, and say nothing.
    typing: (text) => ({
      pastes: [/^\s*\//.test(text) && !COMMAND.test(text) ? `Message: ${text}` : text],
      pauseMs: 0,
    }),
    isCommand: (text) => COMMAND.test(text),
    commands: async (_record, _env, hooks) =>
      asObjects(hooks?.get(ACP_HOOKS.commands)?.payload.commands).map((each) => ({
        name: asString(each.name),
        description: asString(each.description),
      })),
    record: { format: acpTranscript, readHook },
  };
}
