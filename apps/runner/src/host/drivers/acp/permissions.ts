import type { PermissionOption, RequestPermissionResponse } from '@agentclientprotocol/sdk';
import { repliesIn } from '../../ask-rules.ts';
import type { Request } from './asks.ts';
import { callView, describeCall, type ToolState } from './tool-view.ts';

const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

export function selecting(option: PermissionOption | undefined): RequestPermissionResponse {
  return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED;
}

/** For a request whose options are not a plain yes and no. The person chooses among the agent's own words. */
function choiceRequest(
  title: string,
  call: ToolState,
  options: PermissionOption[],
): Request<RequestPermissionResponse> {
  const questions = [{ question: title, options: options.map(({ name }) => ({ label: name })), onlyOptions: true }];
  return {
    card: { kind: 'question', title, detail: { questions, tool: callView(call) } },
    toolCallId: call.toolCallId,
    cancelled: CANCELLED,
    respond(answer) {
      const chosen = options.find(({ name }) => name.toLowerCase() === repliesIn(answer)[0]?.toLowerCase());
      return chosen ? selecting(chosen) : `The agent takes only one of: ${options.map(({ name }) => name).join(', ')}.`;
    },
  };
}

/** Options are told apart by their kind, since each agent has its own ids. */
export function permissionRequest(
  call: ToolState,
  options: PermissionOption[],
  cwd: string,
  modes: string[],
): Request<RequestPermissionResponse> {
  const tool = callView(call);
  const title = describeCall(tool, cwd);
  const ofKind = (wanted: PermissionOption['kind']): PermissionOption[] =>
    options.filter(({ kind }) => kind === wanted);
  // To allow these for good is to enter a looser mode, which only the machine's owner may allow.
  const changesMode = call.kind === 'switch_mode' || (call.kind === 'edit' && modes.some((mode) => /edit/i.test(mode)));
  const lasting = changesMode ? [] : ofKind('allow_always');
  const [once, another] = ofKind('allow_once');
  if (!once || another) {
    const offered = options.filter((option) => option.kind !== 'allow_always' || lasting.includes(option));
    return choiceRequest(title, call, offered);
  }
  const [always] = lasting;
  const sessionScope = always && `all that the agent means by "${always.name}"`;
  return {
    card: { kind: 'permission', title, detail: { tool, canAllowSession: !!always, sessionScope } },
    toolCallId: call.toolCallId,
    cancelled: CANCELLED,
    respond(answer) {
      if (!('decision' in answer) || answer.decision === 'deny') return selecting(ofKind('reject_once')[0]);
      return selecting((answer.scope === 'session' && always) || once);
    },
  };
}
