// An agent that speaks ACP and does as it is told, for what no real one can be made to do. Its argument is JSON that
// replaces its answers by method. A prompt that ends in a JSON list is a list of steps.
const { appendFileSync, existsSync } = require('node:fs');
const { once } = require('node:events');
const { createInterface } = require('node:readline');
const { setImmediate: nextTurn, setTimeout: sleep } = require('node:timers/promises');

const { heard, start = [], ...answers } = JSON.parse(process.argv[2] ?? '{}');
const sessionId = answers['session/new']?.result?.sessionId ?? 'the/session';
const waiting = new Map();
let lastId = 0;
let cancel = () => {};

const write = (text) => process.stdout.write(text) || once(process.stdout, 'drain');
const send = (message) => write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = (fields) => send({ method: 'session/update', params: { sessionId, update: fields } });
const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

function request({ method, ...params }) {
  send({ id: ++lastId, method, params: { sessionId, ...params } });
  return new Promise((resolve) => waiting.set(lastId, resolve));
}

const STEPS = {
  update,
  say,
  print: write,
  printLong: (length) => write('x'.repeat(length)),
  sayLong: (length) => say('word '.repeat(length / 5)),
  log: (text) => new Promise((resolve) => process.stderr.write(`${text}\n`, resolve)),
  exit: (code) => process.exit(code),
  ask: async (asked) => say(JSON.stringify(await request(asked))),
  askAndGoOn: (asked) => void request(asked),
  untilCancelled: () => new Promise((resolve) => (cancel = resolve)),
  async untilFile(path) {
    while (!existsSync(path)) await sleep(20);
  },
  async forEver(steps) {
    for (let round = 0; ; round++, await nextTurn())
      await follow(JSON.parse(JSON.stringify(steps).replaceAll('ROUND', round)));
  },
};

/** Gives the answer that a step names, if one does. */
async function follow(steps) {
  for (const step of steps) {
    if (step.result || step.error) return step;
    for (const [name, value] of Object.entries(step)) await STEPS[name](value);
  }
}

async function answerTo(method, params) {
  const given = answers[method];
  if (given) return Array.isArray(given) ? follow(given) : given;
  if (method === 'initialize') return { result: { protocolVersion: 1 } };
  if (method === 'session/new') return { result: { sessionId } };
  if (method !== 'session/prompt') return { error: { code: -32601, message: 'Method not found' } };
  const steps = /\[\{.*\]$/.exec(params.prompt[0].text)?.[0] ?? '[{"say":"Done."}]';
  return (await follow(JSON.parse(steps))) ?? { result: { stopReason: 'end_turn' } };
}

process.stdout.setMaxListeners(0);
follow(start);
createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (heard && method) appendFileSync(heard, `${line}\n`);
    if (!method) waiting.get(id)?.(result ?? error);
    else if (method === 'session/cancel') cancel();
    else send({ id, ...(await answerTo(method, params)) });
  })
  .on('close', () => process.exit(0));
