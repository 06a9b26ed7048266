import { TASK_SERVER_NAME } from '../task-server.ts';

export type Action = 'allow' | 'ask' | 'deny';

/** One of OpenCode's permission rules. Of those that match a call, the last decides. */
export interface Rule {
  permission: string;
  pattern: string;
  action: Action;
}

/** The form that rules have in opencode.json. Their order is that of the keys. */
export type PermissionConfig = Record<string, Record<string, Action>>;

/** These neither run nor change anything. A subagent that `task` starts has rules of its own. */
const HARMLESS = [
  'read',
  'glob',
  'grep',
  'list',
  'lsp',
  'skill',
  'todowrite',
  'task',
  'question',
  'external_directory',
];
const TASK_TOOLS = `${TASK_SERVER_NAME}_*`;

/** OpenCode's wildcards. A final ` *` also matches nothing. */
function matches(text: string, wildcard: string): boolean {
  const source = wildcard
    .replaceAll('\\', '/')
    .replace(/[.+^${}()|[\]]/g, '\\$&')
    .replaceAll('?', '.')
    .replace(/\*+/g, '.*')
    .replace(/ \.\*$/, '( .*)?');
  return new RegExp(`^${source}$`, 's').test(text.replaceAll('\\', '/'));
}

export function decide(rules: Rule[], permission: string, subject: string): Action {
  return (
    rules.findLast((rule) => matches(permission, rule.permission) && matches(subject, rule.pattern))?.action ?? 'ask'
  );
}

function byPattern(rules: Rule[], allow: Action): Record<string, Action> {
  const actions = new Map<string, Action>();
  for (const { pattern, action } of rules) {
    if (pattern === '*') actions.clear();
    actions.delete(pattern);
    actions.set(pattern, action === 'allow' ? allow : action);
  }
  return Object.fromEntries(actions);
}

/**
 * An agent's rules once more, with `ask` for each `allow` that is not harmless. OpenCode merges its settings key by key,
 * and a key keeps its first place. So to come last, each key here is a spelling of its name that nobody else uses.
 */
export function askingFirst(rules: Rule[], attachments: string | undefined): PermissionConfig {
  const config: PermissionConfig = {};
  const isWild = (name: string): boolean => /[*?]/.test(name);
  for (const rule of rules.filter(({ permission }) => isWild(permission))) {
    let key = `${rule.permission} *`;
    while (key in config && key.indexOf('*') < key.length - 1) key = key.replace('*', '**');
    config[key] = { ...config[key], ...byPattern([rule], 'ask') };
  }
  const rulesFor = (name: string): Rule[] => rules.filter(({ permission }) => matches(name, permission));
  if (decide(rules, TASK_TOOLS, '*') !== 'deny') config[`${TASK_SERVER_NAME}_?* *`] = { '*': 'allow' };
  const named = rules.map(({ permission }) => permission).filter((name) => !isWild(name));
  for (const name of new Set([...named, ...HARMLESS]))
    config[`${name} *`] = byPattern(rulesFor(name), HARMLESS.includes(name) ? 'allow' : 'ask');
  if (attachments && decide(rules, 'external_directory', `${attachments}/*`) === 'ask')
    config['external_directory *'] = { ...config['external_directory *'], [`${attachments}/*`]: 'allow' };
  return config;
}

/** Whether the last word on commands, edits and all other tools is that of `askingFirst`. */
export function asksFirst(rules: Rule[]): boolean {
  const isOpen = ({ permission, action }: Rule): boolean =>
    action === 'allow' &&
    !permission.startsWith(`${TASK_SERVER_NAME}_`) &&
    !HARMLESS.includes(permission.replace(/ \*$/, ''));
  const coversAll = ({ permission, pattern }: Rule): boolean => /^\*+ \*$/.test(permission) && pattern === '*';
  const from = rules.findLastIndex(coversAll);
  return from !== -1 && !rules.slice(from).some(isOpen);
}
