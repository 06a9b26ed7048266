/** Each object in a message's blocks, at any depth. */
export function nodesOf(value) {
  if (typeof value !== 'object' || value === null) return [];
  return [...(Array.isArray(value) ? [] : [value]), ...Object.values(value).flatMap(nodesOf)];
}

const within = (text, most: number) => typeof text === 'string' && text.length > 0 && text.length <= most;

function isValid(node): boolean {
  if (['text', 'plain_text', 'mrkdwn'].includes(node.type)) return within(node.text, 3000);
  if (node.elements?.length === 0) return false;
  if (node.type === 'actions') {
    return (
      node.elements.length <= 25 && new Set(node.elements.map((one) => one.action_id)).size === node.elements.length
    );
  }
  if (node.type !== 'button') return true;
  return (
    node.text.type === 'plain_text' &&
    within(node.text.text, 75) &&
    within(node.value ?? '-', 2000) &&
    within(node.url ?? '-', 3000) &&
    [undefined, 'primary', 'danger'].includes(node.style)
  );
}

/** The error with which Slack refuses a post or an edit that is past its limits. `emulate` checks none of them. */
export function refusalOf(method: string, { text = '', blocks = '[]' }: Record<string, string>): string | undefined {
  const parsed = JSON.parse(blocks);
  if (parsed.length > 50 || !nodesOf(parsed).every(isValid)) return 'invalid_blocks';
  if (blocks.length > 13_000) return 'msg_blocks_too_long';
  if (method === 'chat.update' && Buffer.byteLength(text) > 4000) return 'msg_too_long';
}
