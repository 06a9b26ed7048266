import {
  byteLength,
  callLines,
  type Diff,
  type LastTurn,
  MAX_BRIEF_BYTES,
  storable,
  type Todo,
} from '@farhand/protocol';
import { excerpt } from '../../platform/wording.ts';
import type { Decision, Said } from './read-work.ts';

/** In characters. The first and the last request, and the last reply, say most. */
const [LONG, SHORT, LINE, SCREEN, ADDITIONS] = [3000, 700, 160, 2500, 16_000];
const MAX_TODOS = 30;
const MAX_FILES = 40;
/** It leaves the person room to add to it. */
const MAX_MADE_BYTES = MAX_BRIEF_BYTES / 2;

const EARLIER_BRIEF = 8000;
const TODO_MARKS: Record<Todo['status'], string> = { completed: '[x]', in_progress: '[ ] (begun)', pending: '[ ]' };

export interface BriefFacts extends Said {
  engineLabel: string;
  cwd: string | null;
  branch: string | null;
  /** Undefined if they could not be read. */
  changes?: Pick<Diff, 'files' | 'unlisted' | 'baseBranch' | 'underWay'>;
  unsent: string[];
  todos: Todo[];
  wasPlanning?: boolean;
  lastTurn?: Pick<LastTurn, 'outcome' | 'error'> | 'unfinished' | null;
  /** Of a session that has no record of replies. */
  screen?: string;
}

/** Shortens a text to its share of a length. */
type Cut = (text: string, length: number) => string;

/** So that no line of it can pass for a part of the brief. */
function quoted(text: string): string {
  return text
    .trim()
    .split(/\r\n|[\n\r\u2028\u2029]/)
    .map((line) => `> ${line}`.trimEnd())
    .join('\n');
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ');
}

function section(title: string, parts: (string | false | undefined | null)[], between = '\n\n'): string {
  const body = parts.filter(Boolean).join(between);
  return body && `## ${title}\n\n${body}`;
}

function andMore(count: number): string | false {
  return count > 0 && `- …and ${count} more`;
}

function asked({ requests, skipsRequests }: BriefFacts, cut: Cut): string {
  const [first, ...later] = requests.map((text, index) =>
    quoted(cut(text, index === 0 || index === requests.length - 1 ? LONG : SHORT)),
  );
  return section('What I asked, oldest first', [
    first,
    skipsRequests && '(Some requests are left out here.)',
    ...later,
  ]);
}

function decisionText({ title, detail: { tool, plan, questions = [] }, answer }: Decision, cut: Cut): string {
  const subject = (text: string): string => quoted(cut(oneLine(text), 2 * LINE));
  const words = (text: string): string => quoted(cut(text, SHORT));
  if ('decision' in answer) {
    const call = tool ? callLines(tool).join(' ') : title;
    const denied = plan ? 'I sent its plan back for changes.' : `I denied:\n${subject(call)}`;
    return 'reason' in answer && answer.reason ? `${denied}\nMy reason:\n${words(answer.reason)}` : denied;
  }
  const own = [
    'option' in answer && answer.option,
    'text' in answer && answer.text,
    'reject' in answer && answer.reject,
  ];
  const answers = 'answers' in answer ? answer.answers : [own.filter(Boolean).join('\n')];
  return answers
    .map((text, index) => `It asked:\n${subject(questions[index]?.question ?? title)}\nI answered:\n${words(text)}`)
    .join('\n');
}

function decided({ decisions, skipsDecisions }: BriefFacts, cut: Cut): string {
  return section('What I denied and answered, oldest first', [
    decisions.length > 0 && 'These hold for you too. Do nothing that I denied without asking me.',
    skipsDecisions && '(Earlier ones are left out here.)',
    ...decisions.map((decision) => decisionText(decision, cut)),
  ]);
}

function ending({ lastTurn }: BriefFacts, cut: Cut): string[] {
  if (lastTurn === 'unfinished') return ['It had not ended when this was written, so its work may be half done.'];
  if (lastTurn?.outcome === 'interrupted') return ['It was interrupted, so its work may be half done.'];
  if (lastTurn?.outcome !== 'failed') return [];
  const words = lastTurn.error ? [quoted(cut(lastTurn.error.text, SHORT))] : [];
  return ['It failed, so my last request may not be done.', ...words];
}

function todoLines({ todos }: BriefFacts, cut: Cut): (string | false)[] {
  const named = todos.filter(({ text }) => text);
  const wanted = named.length > MAX_TODOS ? named.filter(({ status }) => status !== 'completed') : named;
  const lines = wanted
    .slice(0, MAX_TODOS)
    .map(({ status, text }) => `- ${TODO_MARKS[status]} ${cut(oneLine(text ?? ''), LINE)}`);
  return [...lines, andMore(named.length - lines.length)];
}

function changeLines({ cwd, branch, changes }: BriefFacts, cut: Cut): (string | false | null)[] {
  const name = (text: string): string => cut(oneLine(text), LINE);
  const base = changes?.baseBranch && changes.baseBranch !== branch ? `, based on ${name(changes.baseBranch)}` : '';
  const place = [cwd && `Folder: ${name(cwd)}`, branch && `Branch: ${name(branch)}${base}`];
  if (!changes) return [...place, 'The changed files could not be listed, so look for yourself.'];
  const { files, unlisted, underWay } = changes;
  const lines = files.slice(0, MAX_FILES).map(({ path, status, additions, deletions, uncommitted }) => {
    return `- ${status}: ${name(path)} (+${additions} -${deletions}, ${uncommitted ? 'not committed' : 'committed'})`;
  });
  return [
    ...place,
    underWay && `A git ${underWay} is under way.`,
    files.length === 0 && 'No file has changed.',
    ...lines,
    andMore(files.length - lines.length + unlisted),
  ];
}

function word(facts: BriefFacts, share: number): string {
  const { engineLabel, replies, additions, earlierBrief, unsent, screen, wasPlanning } = facts;
  const cut: Cut = (text, length) => excerpt(text, Math.floor(length * share));
  const lastReplies = replies.flatMap(({ text, partial }, index) => [
    quoted(cut(text, index === replies.length - 1 ? LONG : SHORT)),
    partial && '(That reply was not finished.)',
  ]);
  const screenEnd = screen?.trim() && quoted(storable(screen.trim().slice(-Math.ceil(SCREEN * share))));
  return [
    `You are taking over work in this folder from a session of ${engineLabel}. You cannot see that session, so here is a brief of it. Quoted text comes from that session. Check the files before you rely on what it says was done.`,
    wasPlanning &&
      'That session was in plan mode. Go on planning, and change no file until I approve a plan or tell you to.',
    section('The brief that this work began from', [earlierBrief && quoted(cut(earlierBrief, EARLIER_BRIEF))]),
    asked(facts, cut),
    section('What I wrote into earlier briefs', [
      additions.length > 0 && quoted(cut(additions.join('\n\n'), ADDITIONS)),
    ]),
    decided(facts, cut),
    section('The last replies', lastReplies),
    section('The end of its terminal', [screenEnd]),
    section('The last turn', ending(facts, cut)),
    section('The todo list', todoLines(facts, cut), '\n'),
    section(
      'What I also asked, and it never got',
      unsent.map((text) => quoted(cut(text, SHORT))),
    ),
    section('What has changed', changeLines(facts, cut), '\n'),
    'That is the end of the brief. My message follows.',
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Every part is always there. If together they are too long, each text is cut shorter. */
export function wordBrief(facts: BriefFacts): string {
  for (let share = 1; ; share /= 1.5) {
    const text = word(facts, share);
    if (byteLength(text) <= MAX_MADE_BYTES || share < 0.01) return text;
  }
}
