import { join } from 'node:path';
import type { Question } from '@farhand/protocol';
import { repliesIn } from '../../host/ask-rules.ts';
import type { DialogFile } from '../../host/contract.ts';
import type { ApprovalDialect, PermissionRequest } from '../approval.ts';
import { EDIT_MODE, RECORDED_ASK_FIRST } from './modes.ts';
import { configDirOf } from './settings-files.ts';

const VERBS: Record<string, string> = { Bash: 'Run', WebFetch: 'Fetch', WebSearch: 'Search for', NotebookEdit: 'Edit' };
const PLAN_TOOL = 'ExitPlanMode';
const SUBJECTS = ['command', 'file_path', 'notebook_path', 'url', 'query', 'pattern'];

interface Suggestion {
  type: string;
  behavior?: string;
  rules?: { toolName: string; ruleContent?: string }[];
  directories?: string[];
  mode?: string;
}

/** In words, what a suggestion would allow. Empty for one that Farhand does not offer. */
function covers({ type, behavior, rules = [], directories = [], mode }: Suggestion): string[] {
  if (type === 'addDirectories') return directories.map((directory) => `access to ${directory}`);
  if (type === 'setMode') return mode === EDIT_MODE ? ['all file edits'] : [];
  if (type !== 'addRules' || behavior !== 'allow') return [];
  return rules.map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : toolName));
}

function suggestionsOf(request: PermissionRequest): Suggestion[] {
  // For a command, a change of mode is suggested to hooks but is not what the dialog offers.
  const isOffered = ({ type }: Suggestion): boolean => type !== 'setMode' || request.tool_name !== 'Bash';
  return ((request.permission_suggestions ?? []) as Suggestion[])
    .filter(isOffered)
    .filter((suggestion) => covers(suggestion).length > 0);
}

function questionsOf({ tool_name, tool_input }: PermissionRequest): Question[] | undefined {
  if (tool_name !== 'AskUserQuestion') return undefined;
  return (tool_input.questions as Question[]).map(({ question, options = [], multiSelect }) => ({
    question,
    options: options.map(({ label, description }) => ({ label, description })),
    multiSelect,
  }));
}

function titleOf({ tool_name: name, tool_input: input, cwd }: PermissionRequest): string {
  if (name === PLAN_TOOL) return 'Go ahead with the plan';
  const whole = SUBJECTS.map((field) => input[field]).find((value) => typeof value === 'string');
  // The card shows the whole path. A command is never shortened, since that could change what it means.
  const subject = !input.command && whole?.startsWith(`${cwd}/`) ? whole.slice(`${cwd}/`.length) : whole;
  return subject ? `${VERBS[name] ?? name} ${subject}` : `Use ${name}`;
}

function dialogFileOf(pid: number | undefined): DialogFile {
  const path = join(configDirOf(process.cwd(), process.env), 'sessions', `${pid}.json`);
  return { path, field: 'status', value: 'waiting', sinceField: 'statusUpdatedAt' };
}

export const claudeApprovals: ApprovalDialect = {
  describe(request, caller) {
    const [questions, dialogFile] = [questionsOf(request), dialogFileOf(caller)];
    if (questions) return { kind: 'question', title: questions[0]?.question ?? '', detail: { questions }, dialogFile };
    const { plan } = request.tool_input;
    if (request.tool_name === PLAN_TOOL && typeof plan === 'string' && plan.trim())
      return { kind: 'permission', title: titleOf(request), detail: { plan, editMode: EDIT_MODE }, dialogFile };
    const sessionScope = suggestionsOf(request).flatMap(covers).join(', ') || undefined;
    const tool = { name: request.tool_name, input: request.tool_input };
    const detail = { tool, canAllowSession: sessionScope !== undefined, sessionScope };
    return { kind: 'permission', title: titleOf(request), detail, dialogFile };
  },

  allowFields(request, answer) {
    const questions = questionsOf(request);
    if (questions) {
      const answers = Object.fromEntries(questions.map(({ question }, index) => [question, repliesIn(answer)[index]]));
      return { updatedInput: { ...request.tool_input, answers } };
    }
    if (request.tool_name === PLAN_TOOL) {
      // Left to itself, it would go back to the mode that it had before it planned, which may be looser.
      const mode = ('mode' in answer && answer.mode) || RECORDED_ASK_FIRST;
      // A tool that talks to the person counts as answered only if its input comes back.
      return {
        updatedInput: request.tool_input,
        updatedPermissions: [{ type: 'setMode', mode, destination: 'session' }],
      };
    }
    if (!('scope' in answer) || answer.scope !== 'session') return {};
    // Claude Code suggests saving most rules in a settings file.
    return { updatedPermissions: suggestionsOf(request).map((each) => ({ ...each, destination: 'session' })) };
  },
};
