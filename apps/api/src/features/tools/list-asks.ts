import {
  Ask,
  approvalWords,
  byteLength,
  type ChatApproval,
  type InboxAsk,
  MAX_EVENT_BYTES,
  shortId,
} from '@farhand/protocol';
import { resolveRepo } from '../../fleet/repos/find.ts';
import { consoleUrl } from '../../platform/context.ts';
import { excerpt, formatTime } from '../../platform/wording.ts';
import { listApprovals } from '../inbox/chat-approvals.ts';
import { listAsksToAnswer } from '../inbox/list.ts';
import { joinLines } from './tap.ts';
import { defineTool, type Tool } from './tool.ts';

const MAX_LISTED = 20;
const DETAIL_CHARACTERS = 300;
/** A card that was cut to fit its event would ask the person to allow what they cannot see. */
const MAX_CARD_BYTES = MAX_EVENT_BYTES / 2;

function describeAsk(ask: InboxAsk): string {
  const { kind, title, detail, engine, sessionId, repoName, runnerName, createdAt } = ask;
  const { tool, questions, error, plan, text, why } = detail;
  const gist = error?.text ?? plan ?? text ?? why ?? questions?.map(({ question }) => question) ?? tool?.input;
  const where = `${engine} session ${shortId(sessionId)} in ${repoName}@${runnerName}`;
  const facts = `${shortId(ask.id)}: ${kind} from ${where}, at ${formatTime(new Date(createdAt))}: ${JSON.stringify(title)}`;
  return gist ? `${facts} ${excerpt(JSON.stringify(gist), DETAIL_CHARACTERS)}` : facts;
}

function describeApproval({ action, where, chatTitle }: ChatApproval): string {
  return `The chat ${JSON.stringify(chatTitle)} waits for a tap: ${approvalWords(action).asks} ${where}.`;
}

function cardsOf(asks: InboxAsk[]): Ask[] {
  let room = MAX_CARD_BYTES;
  return asks
    .map((ask) => Ask.parse(ask))
    .filter((ask) => {
      room -= byteLength(JSON.stringify(ask));
      return room >= 0;
    });
}

export const listAsksTool: Tool = defineTool('list_asks', {
  async run(ctx, { repo }) {
    const inRepo = repo ? await resolveRepo(ctx, repo) : undefined;
    const { items, next } = await listAsksToAnswer(ctx, inRepo?.id, MAX_LISTED);
    const taps = inRepo ? [] : (await listApprovals(ctx)).items.slice(0, MAX_LISTED).map(describeApproval);
    const count = items.length + taps.length;
    const place = inRepo ? ` in ${inRepo.name}` : '';
    if (count === 0) return { ok: true, notices: [], text: `Nothing needs you${place}.` };

    const asks = cardsOf(items);
    const total = `${next ? 'More than ' : ''}${count} ${count === 1 ? 'thing needs' : 'things need'} you${place}.`;
    const inbox = consoleUrl(ctx, 'inbox');
    return {
      ok: true,
      notices: [],
      text: joinLines([total, ...items.map(describeAsk), ...taps, `Answer in the inbox: ${inbox}`]),
      summary: joinLines([total, ...taps, (next !== null || asks.length < items.length) && 'The inbox has them all.']),
      asks,
    };
  },
});
