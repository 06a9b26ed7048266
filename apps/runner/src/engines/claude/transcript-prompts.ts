import { stripVTControlCharacters } from 'node:util';
import { type ParsedEvent, userInput } from '../../transcripts/format.ts';
import { asObject, asObjects, asString, type Json, textOf } from '../../transcripts/json.ts';
import type { NamePictures } from '../../transcripts/pictures.ts';

/** Text that Claude Code or an editor writes in the person's name. */
const INJECTED =
  /^\s*<(?:local-command-\w+|system-reminder|ide_\w+|task-notification|teammate-message|user-prompt-submit-hook)[ >]/;
const PASTE = /\n{0,2}<pasted_content( id="\w+")?>\n([\s\S]*?)\n<\/pasted_content\1>\n?/g;

function inTag(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.lastIndexOf(`</${tag}>`);
  return start < 0 || end < start ? undefined : text.slice(start + tag.length + 2, end);
}

function unwrapPastes(text: string): string {
  return text.replace(PASTE, '$2');
}

function commandIn(text: string): string | undefined {
  if (text.startsWith('<bash-input>')) return `!${inTag(text, 'bash-input') ?? ''}`;
  const name = /^<command-(?:name|message)>/.test(text) ? inTag(text, 'command-name') : undefined;
  return name && `/${name.replace(/^\//, '')} ${inTag(text, 'command-args') ?? ''}`.trimEnd();
}

function entered(kind: 'prompt' | 'command', recorded: string, named?: ReturnType<NamePictures>): ParsedEvent[] {
  return userInput(kind, unwrapPastes(recorded), named);
}

/** What a person typed in a `user` entry or a queued command. Many such entries have no typed text. */
export function readPrompt(content: unknown, origin: unknown, name: NamePictures): ParsedEvent[] {
  const { kind } = asObject(origin);
  if (kind !== undefined && kind !== 'human') return [];

  // A prompt that is marked as a person's stays theirs, whatever it looks like.
  const parts = typeof content === 'string' ? [{ text: content }] : asObjects(content);
  const own = parts.filter(({ text }) => !INJECTED.test(asString(text)));
  const text = textOf(kind === 'human' && own.length === 0 ? parts : own);
  const named = name(asObjects(content).filter(({ type }) => type === 'image'));
  const command = commandIn(text);
  if (command) return entered('command', command, named);
  if (kind === 'human') return entered('prompt', text, named);

  if (text.startsWith('[Request interrupted by user')) return [{ event: { type: 'turn.interrupted', data: {} } }];
  return text.startsWith('<bash-std') ? [] : entered('prompt', text, named);
}

function unescapeXml(text = ''): string {
  return text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
}

/** What a `!` or a `/` command printed, if that is what this text holds. */
export function readCommandOutput(content: string): ParsedEvent[] {
  const [, source, stream] = /^<(bash|local-command)-(stdout|stderr)>/.exec(content) ?? [];
  if (!source) return [];
  const isShell = source === 'bash';
  const printed = isShell
    ? ['bash-stdout', 'bash-stderr'].map((tag) => unescapeXml(inTag(content, tag)).trimEnd())
    : [inTag(content, `local-command-${stream}`)];
  const text = stripVTControlCharacters(printed.filter(Boolean).join('\n')).trimEnd();
  // A program may write to its error stream and succeed, and its exit code is not recorded.
  const data = { text, ...(!isShell && stream === 'stderr' && { isError: true }) };
  return text && text !== '(no content)' ? [{ event: { type: 'command.output', data } }] : [];
}

/** What a `system` entry says of typed text: a command that ran, one that is unknown, or a prompt that a hook refused. */
export function readPromptOutcome(entry: Json): ParsedEvent[] {
  const content = asString(entry.content);
  const command = entry.subtype === 'local_command' && commandIn(content);
  if (command) return entered('command', command);
  if (entry.subtype === 'local_command' && content.startsWith('<')) return readCommandOutput(content);

  const unknown = /^Unknown (?:slash )?command: (\/\S+)/.exec(content)?.[1];
  if (unknown) return [refusal(content, unknown, content)];

  const ending = asObject(asObject(entry.promptSubmitEnding).ending);
  if (ending.kind !== 'blocked_by_hook') return [];
  const reason = asString(ending.reason) || 'no reason was given';
  const { promptAt } = asObject(entry.promptHookNotice);
  const text = typeof promptAt === 'number' ? unwrapPastes(content.slice(promptAt)) : '';
  // Hooks often block a prompt for what it holds, so its text stays off the timeline.
  return [refusal(`A hook blocked the prompt: ${reason}`, text, reason)];
}

function refusal(shown: string, text: string, reason: string): ParsedEvent {
  return { event: { type: 'agent.error', data: { text: shown } }, proof: { kind: 'blocked', text, reason } };
}
