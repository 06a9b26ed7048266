/** Woken after anything was written in an org, and after a change that is kept in memory, such as who is online. */
export function changedTopic(orgId: string): string {
  return `changed:${orgId}`;
}

/** Woken beside that one for what a person is waiting to see. It ends the rest between two reads. */
export function urgentTopic(orgId: string): string {
  return `urgent:${orgId}`;
}
