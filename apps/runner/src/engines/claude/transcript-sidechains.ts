import { remember } from '../../transcripts/format.ts';
import { asId, asObject, asObjects, asString, digest, type Json, textOf } from '../../transcripts/json.ts';

/** More subagents than Claude Code runs at once. */
const MAX_OPEN = 24;
/** An entry's parent is one of the last few of its subagent. */
const MAX_TIPS = 6;
const TIP_LENGTH = 8;

export interface Agent {
  agentId: string;
  parentCallId?: string;
}

/** Version 1 wrote subagents into the main file, interleaved and unnamed, so they are told apart by their parents. */
export interface SidechainState {
  calls: { callId: string; prompt: string }[];
  chains: { agent: Agent; tips: string[] }[];
}

function noteCalls(entry: Json, state: Partial<SidechainState>): void {
  for (const block of asObjects(asObject(entry.message).content)) {
    if (block.type === 'tool_use' && block.name === 'Task') {
      const call = { callId: asId(block.id), prompt: digest(asString(asObject(block.input).prompt)) };
      state.calls = remember(state.calls, call, MAX_OPEN);
    } else if (block.type === 'tool_result') {
      state.calls &&= state.calls.filter(({ callId }) => callId !== block.tool_use_id);
      state.chains &&= state.chains.filter(({ agent }) => agent.parentCallId !== block.tool_use_id);
    }
  }
}

function startChain(entry: Json, state: Partial<SidechainState>): SidechainState['chains'][number] {
  const prompt = digest(textOf(asObject(entry.message).content));
  const call = state.calls?.find((candidate) => candidate.prompt === prompt);
  state.calls &&= state.calls.filter((candidate) => candidate !== call);
  const agent = { agentId: asId(entry.uuid) || 'subagent', ...(call && { parentCallId: call.callId }) };
  const chain = { agent, tips: [] };
  state.chains = remember(state.chains, chain, MAX_OPEN);
  return chain;
}

/** The subagent that wrote an entry, if one did. It must see every message of the file, in order. */
export function followAgent(entry: Json, state: Partial<SidechainState>): Agent | undefined {
  if (entry.isSidechain !== true) {
    noteCalls(entry, state);
    return undefined;
  }
  if (asId(entry.agentId)) return { agentId: asId(entry.agentId) };

  const parent = asId(entry.parentUuid).slice(0, TIP_LENGTH);
  const chain = state.chains?.find(({ tips }) => tips.includes(parent)) ?? startChain(entry, state);
  chain.tips = remember(chain.tips, asId(entry.uuid).slice(0, TIP_LENGTH), MAX_TIPS);
  return chain.agent;
}
