import { describeTotals, type Quota, repoLabel, type Session, shortId, someChoices } from '@farhand/protocol';
import { table } from '../terminal/print.ts';
import { describeOutcome, formatTime, percentUsed, statusOf } from './words.ts';

function withChoices(current: string | null, canChange: boolean, choices: string[]): string | null {
  return canChange && choices.length > 0
    ? `${current ?? 'not reported yet'} (allowed: ${someChoices(choices, current ?? '')})`
    : current;
}

function describeQuota({ name, usedPercent, resetsAt }: Quota): string {
  return `${name}: ${Math.round(usedPercent)}% used${resetsAt ? `, resets at ${formatTime(resetsAt)}` : ''}`;
}

export function describeSession(session: Session, serverUrl: string): string {
  const { id, repoName: name, runnerName, supports, choices, context, lastTurn, successorId } = session;
  const count = (tokens: number): string => tokens.toLocaleString('en-US');
  const facts: [label: string, value: string | null][] = [
    ['Title', session.title],
    ['Status', statusOf(session)],
    ['Last turn', lastTurn && describeOutcome(lastTurn)],
    ['Ending', session.endDetail],
    [session.handedOver ? 'Handed over to' : 'Resumed as', successorId && shortId(successorId)],
    ['Repo', repoLabel({ name, runnerName })],
    ['Branch', session.branch],
    ['Changes', session.changes?.files ? describeTotals(session.changes) : null],
    ['Folder', session.cwd],
    ['Engine', session.engineLabel],
    ['Model', withChoices(session.model, supports.changeModel, choices.models)],
    ['Mode', withChoices(session.mode, supports.changeMode, choices.modes)],
    ['Context', context && `${percentUsed(context)} (${count(context.used)} of ${count(context.size)} tokens)`],
    ...session.quota.map((quota): [string, string] => ['Quota', describeQuota(quota)]),
    ['Page', `${serverUrl}/sessions/${id}`],
  ];
  return table(
    ['Session', id],
    facts.flatMap(([label, value]) => (value ? [[label, value]] : [])),
  );
}
